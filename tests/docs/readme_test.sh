#!/usr/bin/env bash
# Runs the README's commands as they stand. Bazel cannot run within a test, so a script in place of
# bazelw starts the programs that have been built.
# Usage: readme_test.sh LABEL=PROGRAM...
set -euo pipefail
export HOME=$TEST_TMPDIR RUNFILES=$PWD PROGRAMS=$*
mkdir "$HOME/checkout"
cp -RL examples "$HOME/checkout"
cd "$HOME/checkout"

cat >bazelw <<'END'
#!/usr/bin/env bash
set -euo pipefail
cd "$RUNFILES"
[[ $1 != test ]] || exec grep -qE "^\./bazelw test( --\S+)* $2 " .ci/run
[[ $1 == run && " $PROGRAMS" =~ " $2="([^ ]+) ]] || { echo "add $2 to tests/docs/BUILD" && exit 1; }
case $2 in
  //benchmarks:compare) exec "${BASH_REMATCH[1]}" --sizes 64 ;;
  //examples:*) exec "${BASH_REMATCH[1]}" 100 "$(command -v mpiexec.mpich)" 4 "${BASH_REMATCH[1]}_bin" ;;
  *) exec "${BASH_REMATCH[1]}" "${@:4}" ;;
esac
END
chmod +x bazelw

# shellcheck disable=SC2016 # These backquotes are Markdown's.
sed -n '/^```sh$/,/^```$/{/^```/!p}' "$RUNFILES/README.md" >commands.sh
if [[ -n ${TORCH_PYTHON:-} ]]; then
  PATH=$PATH:$(dirname "$TORCH_PYTHON")
else
  sed -i /torchrun/d commands.sh
fi
timeout --kill-after=5 250 bash -eux commands.sh 2>&1 | tee log
grep -qE '^icc: (iCC (saved|lost)|any difference is within the noise)' log
grep -q 'u\[0\] = 200.000000,' log
