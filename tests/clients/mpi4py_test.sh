#!/usr/bin/env bash
# Runs a script on Debian's mpi4py, which only Debian's own Python sees.
# Usage: mpi4py_test.sh INSTALLER MPIEXEC
set -euo pipefail
source tests/clients/client.sh

/usr/bin/python3 -c 'import mpi4py, numpy' || fail "install Debian's python3-mpi4py and python3-numpy"
# With -m mpi4py, one rank's exception stops them all.
run_client 3 /usr/bin/python3 -m mpi4py collectives.py

grep -q 'all results are right' log || fail "the script did not finish"
served log allgather allgatherv allreduce alltoall alltoallv barrier bcast gather gatherv reduce \
  reduce_scatter_block scan scatter scatterv
