# shellcheck shell=bash
# Installs iCC for a test whose arguments start INSTALLER MPIEXEC, and enters an empty directory.
source tests/install/checks.sh

"./$1" "$TEST_TMPDIR/icc" >/dev/null
mpiexec=$PWD/$2 run_ranks=$PWD/tests/support/run_ranks.sh
mkdir "$TEST_TMPDIR/run"
cp -L tests/clients/* "$TEST_TMPDIR/run"
cd "$TEST_TMPDIR/run" || exit

# run_client RANKS PROGRAM...   Runs it under icc-run, and leaves what it printed in the file "log".
run_client() {
  logged log "$run_ranks" 200 "$mpiexec" "$1" "$TEST_TMPDIR/icc/bin/icc-run" --stats "${@:2}"
}
