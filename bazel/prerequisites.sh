# shellcheck shell=bash
# Names what a Linux other than Debian lacks, since bazelw cannot install it there.

# Each line has what is needed, the command or header that shows it, and its package on Fedora and
# its relatives, on openSUSE, and on Arch.
prerequisites='a C++20 compiler|g++|gcc-c++|gcc-c++|gcc
Python 3|python3|python3|python3|python
an MPI|mpicc|mpich-devel|mpich-devel|openmpi
CLI11|CLI/App.hpp|cli11-devel|cli11-devel|cli11
nlohmann/json|nlohmann/json.hpp|json-devel|nlohmann_json-devel|nlohmann-json
Google Benchmark|benchmark/benchmark.h|google-benchmark-devel|benchmark-devel|benchmark
GoogleTest, for the tests|gtest/gtest.h|gtest-devel|gtest|gtest
GoogleMock, for the tests|gmock/gmock.h|gmock-devel|gmock|gtest
gfortran, for the tests|gfortran|gcc-gfortran|gcc-fortran|gcc-fortran
CMake, for the tests|cmake|cmake|cmake|cmake
pkg-config, for the tests|pkg-config|pkgconf|pkgconf|pkgconf'

has_header() { g++ -M -x c++ - <<<"#include <$1>" &>/dev/null; }

# Only warns, since a command may need less than all. $1 is the MPI's compiler wrapper.
name_missing_prerequisites() {
  local what sign fedora suse arch row='  %-26s %-23s %-20s %s\n' missing=
  while IFS='|' read -r what sign fedora suse arch; do
    case $sign in
      mpicc) has_command "$1" ;;
      */*) has_header "$sign" ;;
      *) has_command "$sign" ;;
    esac && continue
    # shellcheck disable=SC2059 # The heading has the same format.
    missing+=$(printf "$row" "$what" "$fedora" "$suse" "$arch")$'\n'
  done <<<"$prerequisites"
  [[ -n $missing ]] || return 0
  say "this is not Debian, so install these yourself, or load their modules:"
  # shellcheck disable=SC2059
  printf "$row%s" Missing "Fedora, RHEL with EPEL" openSUSE Arch "$missing" >&2
}
