#!/usr/bin/env bash
# The body of //:install. install.bzl writes the list of steps in near the end.
set -euo pipefail

usage="usage: ./bazelw run //:install -- PREFIX"

die() {
  echo "icc: $*" >&2
  exit 1
}

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  echo "$usage"
  echo "Installs iCC's headers, libraries and programs under the directory PREFIX."
  exit
fi
[[ $# == 1 && -n $1 && $1 != -* ]] ||
  die "name one directory to install into, and put Bazel's flags after 'run'; $usage"

prefix=$1
[[ $prefix != \~/* ]] || prefix=$HOME${prefix#\~} # The shell leaves a quoted tilde alone.
# Bazel runs this far from the user's directory.
[[ $prefix == /* ]] || prefix=${BAZELW_CALLER_DIRECTORY:-${BUILD_WORKING_DIRECTORY:-$PWD}}/$prefix
runfiles=$0.runfiles
[[ -d $runfiles ]] || runfiles=$RUNFILES_DIR

cannot_write() { die "cannot write $1; choose a PREFIX that is a directory you may write to"; }

umask 022
mkdir -p "$prefix" || cannot_write "$prefix"

copy() {
  local mode=644
  [[ $2 != bin/* && $2 != */mesh.py && $2 != *.so && $2 != *.so.* ]] || mode=755
  install -D -T -m "$mode" "$runfiles/$1" "$prefix/$2" || cannot_write "$prefix/$2"
  echo "  $2"
}

link() {
  ln -sfT "$1" "$prefix/$2" || cannot_write "$prefix/$2"
  echo "  $2 -> $1"
}

echo "Installing iCC in $(realpath "$prefix")"
# STEPS
