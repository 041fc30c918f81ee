#!/usr/bin/env bash
# Installs iCC and uses it as a C programmer would, with gcc alone.
# Usage: install_test.sh INSTALLER RUN_RANKS MPIEXEC EXAMPLE...
set -euo pipefail
installer=./$1 run_ranks=$2 mpiexec=$3
shift 3

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

refuses() {
  local expected=$1 output
  shift
  if output=$("$installer" "$@" 2>&1); then fail "the installer accepted '$*'"; fi
  [[ $output == *"$expected"* ]] || fail "for '$*' the installer said: $output"
}

touch "$TEST_TMPDIR/file"
refuses "usage:"
refuses "usage:" one two
refuses "usage:" --prefix=one
refuses "cannot write" "$TEST_TMPDIR/file"

# A relative prefix starts at the user's directory, and a second installation replaces the first.
prefix="$TEST_TMPDIR/a prefix"
BUILD_WORKING_DIRECTORY=$TEST_TMPDIR "$installer" "a prefix"
for file in include/iCC_group.h include/iCC_mpi.h lib/libicc.so.1 bin/icc-bench; do
  [[ -f $prefix/$file && ! -L $prefix/$file ]] || fail "$file was not copied"
done
"$installer" "$prefix"
"$prefix/bin/icc-bench" --help >/dev/null || fail "icc-bench does not run"

library=$prefix/lib/libicc.so
dynamic_entries() { objdump -p "$library" | awk -v tag="$1" '$1 == tag { print $2 }'; }

[[ $(dynamic_entries SONAME) == libicc.so.1 ]] || fail "the soname is not libicc.so.1"
if dynamic_entries NEEDED | grep -vE '^(lib(mpi|mpich|stdc\+\+|gcc_s|c|m)\.so|ld-linux)'; then
  fail "the library needs the above, besides MPI and the C and C++ runtimes"
fi

# A name is public if an installed header has it. Absolute symbols are version labels.
exported=$(nm --dynamic --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }')
[[ -n $exported ]] || fail "the library exports nothing"
if grep -vxFf <(grep -rohE '\biCC_\w+' "$prefix/include") <<<"$exported"; then
  fail "the library exports the above, which are not public"
fi

for example in "$@"; do
  program=$TEST_TMPDIR/$(basename "$example" .c)
  gcc -std=c99 -pedantic -Wall -Wextra -Werror "$example" -o "$program" \
    -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -licc
  for ranks in 1 3; do
    "$run_ranks" 20 "$mpiexec" "$ranks" "$program" || fail "$example failed on $ranks ranks"
  done
done
