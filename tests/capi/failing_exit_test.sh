#!/usr/bin/env bash
# A rank that exits with a failure ends the job, rather than waiting for the others in MPI_Finalize.
# Usage: failing_exit_test.sh RUN_RANKS MPIEXEC OLD_PROGRAM
set -uo pipefail
output=$("$1" 30 "$2" 2 "$3" failing_exit 2>&1)
status=$?
echo "$output"
((status != 0 && status != 124)) && grep -q "giving up" <<<"$output"
