#!/usr/bin/env bash
# Runs one of ScaLAPACK's own test programs, which exit with status 0 whatever they find.
# Usage: scalapack_test.sh INSTALLER MPIEXEC FAMILY PROGRAM CASES
set -euo pipefail
source tests/clients/client.sh
family=$3 name=$4 cases=$5

program=$(compgen -G "/usr/lib/*/scalapack/$family-tests/$name") ||
  fail "$name is missing; install Debian's scalapack-mpi-test"
run_client 2 "$program"

grep -qE "^ *$cases tests completed and passed residual checks" log ||
  fail "$name did not pass all $cases cases"
served log allreduce bcast reduce
