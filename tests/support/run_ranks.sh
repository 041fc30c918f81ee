#!/usr/bin/env bash
# Runs a program under mpiexec, with a time limit.
# Usage: run_ranks.sh SECONDS MPIEXEC RANKS PROGRAM [ARGUMENT...]
set -uo pipefail
seconds=$1 mpiexec=$2 ranks=$3
shift 3

# By default Open MPI refuses to run as root, or with more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# Two tests may share the cores.
export OMPI_MCA_mpi_yield_when_idle=1
export HOME=${HOME:-${TEST_TMPDIR:-/tmp}}

# Every rank would try to remove this one file. mpiexec reports a rank that exits early.
unset TEST_PREMATURE_EXIT_FILE

timeout --kill-after=5 "$seconds" "$mpiexec" -n "$ranks" "$@"
status=$?
if ((status == 124)); then
  echo "$1 did not finish on $ranks ranks within $seconds seconds" >&2
fi
exit "$status"
