#!/usr/bin/env bash
# An unknown request or window ends the job, with a message that names the call and the rank.
# Usage: unknown_keys_test.sh MPIEXEC PROGRAM
set -euo pipefail
source tests/install/checks.sh
messages=$TEST_TMPDIR/messages

for call in AMPI_Wait:request BK_AMPI_get_AMPI_Request:request BK_AMPI_read_AMPI_Win:window; do
  rm -f "$messages"
  if tests/support/run_ranks.sh 20 "$1" 2 "$2" "${call%:*}" "$messages"; then
    fail "the job survived ${call%:*}"
  fi
  grep "^icc: ${call%:*} on rank 1: .*${call#*:}" "$messages" ||
    fail "${call%:*} said: $(<"$messages")"
done
