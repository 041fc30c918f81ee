#!/usr/bin/env bash
# Installs iCC and uses it as a C or C++ programmer would, with gcc or g++ alone.
# Usage: install_test.sh INSTALLER RUN_RANKS MPIEXEC MPICC EXAMPLE...
set -euo pipefail
source tests/install/checks.sh
installer=./$1 run_ranks=$2 mpiexec=$3 mpicc=$4
shift 4

touch "$TEST_TMPDIR/file"
refuses "usage:" "$installer"
refuses "usage:" "$installer" one two
refuses "usage:" "$installer" --prefix=one
refuses "cannot write" "$installer" "$TEST_TMPDIR/file"
HOME=$TEST_TMPDIR refuses "cannot write $TEST_TMPDIR/file" "$installer" \~/file

# A relative prefix starts at the user's directory, and a second installation replaces the first.
prefix="$TEST_TMPDIR/a prefix"
BUILD_WORKING_DIRECTORY=$TEST_TMPDIR "$installer" "a prefix"
for file in include/iCC_{group,mpi,request}.h include/icc/{icc,cpp/communicator}.h \
  lib/libicc{,_mpi}.so.1 bin/icc-{bench,run}; do
  [[ -f $prefix/$file && ! -L $prefix/$file ]] || fail "$file was not copied"
done
"$installer" "$prefix"
"$prefix/bin/icc-bench" --help >/dev/null || fail "icc-bench does not run"
"$prefix/bin/icc-tune" --help >/dev/null || fail "icc-tune does not run"

for library in libicc.so libicc_mpi.so; do
  check_library $library
done

# A name is public if an installed header has it.
if exported libicc.so | grep -vxFf <(grep -rohE '\biCC_\w+' "$prefix/include"); then
  fail "libicc.so exports the above, which are not public"
fi

# An MPI function is one that mpi.h declares. Fortran's spellings differ in case and suffix.
"$mpicc" -E -x c - <<<'#include <mpi.h>' | grep -oP '\bMPI_\w+(?= *\()' >"$TEST_TMPDIR/functions"
if exported libicc_mpi.so | sed -E 's/(_f08(ts)?(_large)?|_f|_fts)?_*$//I' |
  grep -vixFf "$TEST_TMPDIR/functions"; then
  fail "libicc_mpi.so exports the above, which are not MPI's entry points"
fi

for example in "$@"; do
  program=$TEST_TMPDIR/$(basename "${example%.*}")
  if [[ $example == *.c ]]; then compiler=(gcc -std=c99); else compiler=(g++ -std=c++20); fi
  "${compiler[@]}" -pedantic -Wall -Wextra -Werror "$example" -o "$program" \
    -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -licc
  for ranks in 1 3; do
    "$run_ranks" 20 "$mpiexec" "$ranks" "$program" || fail "$example failed on $ranks ranks"
  done
done
