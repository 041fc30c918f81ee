#!/usr/bin/env bash
# Runs the HPC Challenge benchmarks, and reads their own checks.
# Usage: hpcc_test.sh INSTALLER MPIEXEC
set -euo pipefail
source tests/clients/client.sh

command -v hpcc >/dev/null || fail "hpcc is missing; install Debian's hpcc"
run_client 2 hpcc

sed -n '/^Begin of Summary/,$p' hpccoutf.txt
for verdict in Success=1 PTRANS_residual=0 MPIRandomAccess_Errors=0 MPIRandomAccess_LCG_Errors=0; do
  grep -qx "$verdict" hpccoutf.txt || fail "hpcc did not report $verdict"
done
grep -q '^||Ax-b||.*PASSED' hpccoutf.txt || fail "HPL did not pass"
if grep FAILED hpccoutf.txt; then fail "the checks above failed"; fi
awk -F= '$1 == "MPIFFT_maxErr" { small = $2 ~ /^[0-9]/ && $2 < 1e-12 } END { exit !small }' \
  hpccoutf.txt || fail "the FFT is inaccurate"
served log allreduce alltoall barrier bcast reduce
