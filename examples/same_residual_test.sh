#!/usr/bin/env bash
# Conjugate gradients prints the same residual, bit for bit, on each number of ranks.
# Usage: same_residual_test.sh RUN_RANKS MPIEXEC PROGRAM
set -euo pipefail
source tests/install/checks.sh
run_ranks=$1 mpiexec=$2 program=$3

for ranks in 1 2 3 6; do
  logged "$TEST_TMPDIR/log" "$run_ranks" 60 "$mpiexec" "$ranks" "$program"
  residual=$(grep '^residual 0x1' "$TEST_TMPDIR/log") || fail "$ranks ranks printed no residual"
  [[ $residual == "${first:=$residual}" ]] || fail "$residual on $ranks ranks, but $first on one"
done
