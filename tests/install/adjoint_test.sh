#!/usr/bin/env bash
# Installs iCC, checks what libicc_ampi.so needs and exports, and uses it from C.
# Usage: adjoint_test.sh INSTALLER MPIEXEC MPICC
set -euo pipefail
source tests/install/checks.sh
mpiexec=$PWD/$2 mpicc=$PWD/$3 run_ranks=$PWD/tests/support/run_ranks.sh
program=$PWD/tests/install/project/tangent.c

prefix="$TEST_TMPDIR/a prefix"
"./$1" "$prefix" >/dev/null
cd "$TEST_TMPDIR"
check_optional_library ampi

variants=(-UAMPI_FORTRANCOMPATIBLE -DAMPI_FORTRANCOMPATIBLE)
compile() { "$mpicc" -std=c99 -I"$prefix/include" "$@"; }

# The symbols that a program needs if it takes the address of all that the C headers declare.
declared_symbols() {
  echo '#include <ampi/ampi.h>' >everything.c
  compile "$1" -fsyntax-only -aux-info prototypes everything.c
  {
    grep -F /include/ampi/ prototypes | grep -oP '^[^(]*?\K\w+(?= \()'
    compile "$1" -E everything.c | grep -E '^extern .*\bAMPI_' | grep -oP '\w+(?=[,;])'
  } | sed 's/.*/void* address_of_& = (void*)\&&;/' >addresses
  cat everything.c addresses | compile "$1" -c -x c - -o everything.o
  nm --undefined-only --just-symbols everything.o
}

for variant in "${variants[@]}"; do declared_symbols "$variant"; done | sort -u >declared
exported libicc_ampi.so | sed '/^_Z/d; /_$/d' | sort | diff declared - ||
  fail "the C names declared (<) and exported (>) differ"

# Fortran has a subroutine for each call but those of windows and of AD tools, and one common block.
# MPI's standard ABI has no Fortran.
if compile -fsyntax-only -include mpi.h -x c - <<<'MPI_Fint handle;' 2>/dev/null; then
  grep AMPI_ declared | grep -vE '_(Win_\w+|Get|Put|by_handle|A[A-Z_]+)$|^BK_|^AMPI_(Action|Tool)_'
  echo active_types
fi | sed 's/.*/\L&_/' | sort | diff - <(exported libicc_ampi.so | grep -v ^_Z | grep _$ | sort) ||
  fail "the Fortran names expected (<) and exported (>) differ"

# Each path of the original library's gives its part of the interface, even to C89.
for path in userIF/{passThrough,nt,modified,st,pairedWith,request,window,activity} \
  libCommon/{modified,st} adTool/support bookkeeping/support; do
  printf '#include <ampi/%s.h>\n' userIF/libConfig "$path" >path.c
  echo 'AMPI_Activity activity = AMPI_ACTIVE; void (*turn)(void*, void*) = ADTOOL_AMPI_Turn;' >>path.c
  compile -std=gnu89 -fsyntax-only path.c || fail "ampi/$path.h does not compile"
done

# C++ adds the tape's own methods, and the functions that its headers call.
{
  echo icc::adjoint::detail::adolc_support
  echo icc::adjoint::detail::record
  echo icc::adjoint::detail::use_tape
  grep -v '= delete' "$prefix/include/ampi/tape.h" | grep -oP '^  ([\w&]+ )?\K~?\w+(?=\()' |
    sed 's/^/icc::adjoint::Tape::/'
} | sort -u >declared
exported libicc_ampi.so | grep ^_Z | c++filt --no-params | sort -u | diff declared - ||
  fail "the C++ names declared (<) and exported (>) differ"

# The program names only libicc_ampi.so, which must find libicc.so by itself.
for variant in "${variants[@]}"; do
  compile "$variant" -pedantic -Wall -Wextra -Werror "$program" -o tangent \
    -L"$prefix/lib" -Wl,--enable-new-dtags,-rpath,"$prefix/lib" -licc_ampi
  "$run_ranks" 20 "$mpiexec" 2 ./tangent || fail "the program failed with $variant"
done
