#!/usr/bin/env bash
# A killed rank ends its local peer's wait. Usage: death_test.sh MPIEXEC PROGRAM
set -uo pipefail

# A shell hides the death from the launcher, which would otherwise end the job at once.
# shellcheck disable=SC2016
output=$(timeout 60 "$1" -n 2 sh -c '"$0" || sleep 5' "$2" 2>&1)
echo "$output"
[[ $output == *"world rank 1 has died"* ]]
