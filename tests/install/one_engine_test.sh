#!/usr/bin/env bash
# However a program loads the drop-in beside the other libraries, they share one engine.
# Usage: one_engine_test.sh INSTALLER MPIEXEC MPICC
set -euo pipefail
source tests/install/checks.sh
mpiexec=$PWD/$2 mpicc=$PWD/$3 run_ranks=$PWD/tests/support/run_ranks.sh
program=$PWD/tests/install/all_libraries.c

prefix=$TEST_TMPDIR/prefix
"./$1" "$prefix" >/dev/null
cd "$TEST_TMPDIR"

# check LAUNCHER LIBRARY...
check() {
  "$mpicc" -DGMR_WITHOUT_ARMCI -I"$prefix/include" "$program" -o program \
    -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" "${@:2}"
  ICC_STATS=1 logged log "$run_ranks" 30 "$mpiexec" 2 "$1" ./program
  served log barrier allreduce
  [[ $(grep -c "the profile of all ranks" log) == 1 ]] || fail "the interfaces do not share one profile"
}

check env -licc_mpi -licc_ampi -licc_gmr -licc
check env -licc_ampi -licc_gmr -licc -licc_mpi
check "$prefix/bin/icc-run" -licc_ampi -licc_gmr -licc
