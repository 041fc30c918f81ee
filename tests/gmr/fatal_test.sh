#!/usr/bin/env bash
# Under the default error handler, one rank's bad transfer prints its cause and ends the job.
# Usage: fatal_test.sh RUN_RANKS MPIEXEC GMR_TEST
set -uo pipefail

# The ranks write to a file, as mpiexec may drop what an aborting job has yet to print.
log=$TEST_TMPDIR/ranks.log
# shellcheck disable=SC2016
"$1" 30 "$2" 2 sh -c 'exec "$@" 2>>"$0"' "$log" "$3" \
  --gtest_also_run_disabled_tests --gtest_filter='*EndsTheJob'
status=$?
cat "$log"
((status != 0 && status != 124)) && grep -q "icc: gmr_put on rank 0: .*1001" "$log" &&
  ! grep -q "FAILED" "$log"
