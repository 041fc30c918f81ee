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
exported libicc_ampi.so | sed '/^_Z/d' | sort | diff declared - ||
  fail "the C names declared (<) and exported (>) differ"

# C++ adds the tape's own methods, and the two functions that its headers call.
{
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
