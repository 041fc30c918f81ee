#!/usr/bin/env bash
# Installs iCC, and checks what libicc_gmr.so needs and exports, and that its headers compile.
# Usage: gmr_test.sh INSTALLER MPIEXEC MPICC
set -euo pipefail
source tests/install/checks.sh
mpiexec=$PWD/$2 mpicc=$PWD/$3 run_ranks=$PWD/tests/support/run_ranks.sh
program=$PWD/tests/install/project/counter.c

prefix="$TEST_TMPDIR/a prefix"
"./$1" "$prefix" >/dev/null
cd "$TEST_TMPDIR"
check_optional_library gmr

compile() {
  "$mpicc" -pedantic -Wall -Wextra -Werror -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX \
    -I"$prefix/include" "$@"
}

compile -std=c99 -fsyntax-only -aux-info prototypes "$program"
{
  grep -F /include/gmr.h: prototypes | grep -oP '^[^(]*?\K\w+(?= \()'
  grep -oP '^extern \w[^(]*\b\K\w+(?=;)' "$prefix/include/gmr.h"
} | sort >declared
exported libicc_gmr.so | sort | diff declared - || fail "the names declared (<) and exported (>) differ"

# headers_compile FLAG HEADER...   In this order, as C and as C++. Prints a checksum of the layout.
headers_compile() {
  {
    printf '#include <%s>\n' "${@:2}" stddef.h
    echo 'size_t layout[] = {sizeof(gmr_size_t), sizeof(ARMCI_Group), offsetof(ARMCI_Group, rank),
      offsetof(gmr_t, next), offsetof(gmr_t, slices), sizeof(gmr_t)};'
  } >unit
  compile "$1" -x c++ -std=c++11 -fsyntax-only unit || fail "'$*' does not compile as C++"
  compile "$1" -x c -std=c99 -S unit -o - | cksum || fail "'$*' does not compile as C"
}

{
  headers_compile -DGMR_WITHOUT_ARMCI gmr.h gmr.h
  headers_compile -UGMR_WITHOUT_ARMCI gmr.h iCC_group.h
  headers_compile -UGMR_WITHOUT_ARMCI iCC_group.h gmr.h
  # A compiler from outside the system may not see ARMCI.
  if compile -E -x c - <<<'#include <armcix.h>' &>/dev/null; then
    headers_compile -UGMR_WITHOUT_ARMCI armci.h armcix.h gmr.h
    headers_compile -UGMR_WITHOUT_ARMCI gmr.h armci.h armcix.h
    headers_compile -DGMR_WITHOUT_ARMCI armci.h gmr.h
  fi
} >layouts
[[ $(sort -u layouts | wc -l) == 1 ]] || fail "the structs' layout depends on what was included"
compile -x c++ -std=c++20 -fsyntax-only - <<<'#include <gmr_region.h>'

# The program names only libicc_gmr.so, which must find libicc.so by itself.
compile -std=c99 -DGMR_WITHOUT_ARMCI "$program" -o counter \
  -L"$prefix/lib" -Wl,--enable-new-dtags,-rpath,"$prefix/lib" -licc_gmr
"$run_ranks" 20 "$mpiexec" 2 ./counter || fail "the program failed"
