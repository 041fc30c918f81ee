#!/usr/bin/env bash
# Checks the environment that icc-run gives a program, and its errors.
# Usage: icc_run_test.sh ICC_RUN
set -euo pipefail
source tests/install/checks.sh

# Any library will do to show what the loader is told.
prefix=$(realpath "$TEST_TMPDIR")/prefix
install -D "$1" "$prefix/bin/icc-run"
cd "$TEST_TMPDIR"
run=$prefix/bin/icc-run
refuses "cannot read $prefix/lib/libicc_mpi.so" "$run" true
mkdir "$prefix/lib"
gcc -shared -x c /dev/null -o "$prefix/lib/libicc_mpi.so"
cp "$prefix/lib/libicc_mpi.so" other.so

prints() {
  local output
  output=$("${@:2}" 2>&1) || fail "'${*:2}' failed: $output"
  [[ $output == "$1" ]] || fail "'${*:2}' printed '$output', not '$1'"
}

for flag in stats compare log disable; do
  prints 1 "$run" --$flag printenv "ICC_${flag^^}"
  prints off env "ICC_${flag^^}=on" "$run" --$flag=off printenv "ICC_${flag^^}"
done
for flag in algorithm topology threshold transport tuning; do
  prints 'a b;*' "$run" --$flag 'a b;*' printenv "ICC_${flag^^}"
  prints 'a=b' "$run" --log --$flag=a=b -- printenv "ICC_${flag^^}"
  refuses "--$flag needs a value" "$run" --$flag
  refuses "--$flag needs a value" "$run" --$flag --stats true
  [[ $("$run" --help) == *"--$flag "*"ICC_${flag^^}"* ]] || fail "--help omits --$flag"
done
prints out.json "$run" --stats-file out.json printenv ICC_STATS_FILE
prints kept env ICC_LOG=kept "$run" printenv ICC_LOG
prints '<--stats><a b><>' "$run" printf '<%s>' --stats 'a b' ''

# A shell would drop or change each of these.
awkward=('BASH_FUNC_module%%=() { echo loaded; }' a.b=1 PS1=x OLDPWD=/absent SHLVL=7 IFS=: $'two=a\nb')
prints "$(printf '%s\n' "${awkward[@]}" "LD_PRELOAD=$prefix/lib/libicc_mpi.so")" \
  env -i "${awkward[@]}" "$run" /usr/bin/env

status=0
"$run" sh -c 'exit 7' || status=$?
((status == 7)) || fail "the program's status became $status"

refuses "name a program" "$run"
refuses "name a program" "$run" --stats --
refuses "--timeout took './app'" "$run" --timeout ./app
refuses "unknown flag '--stat'" "$run" --stat=1 true
refuses "cannot find the program 'absent'" "$run" absent
printf '#!/absent\n' >script && chmod +x script
refuses "cannot find the interpreter of './script'" "$run" ./script
refuses "cannot run './'" "$run" ./

library=$prefix/lib/libicc_mpi.so
ln -s prefix/bin/icc-run link
prints "$library" ./link printenv LD_PRELOAD
prints "$library" env PATH="$prefix/bin:$PATH" icc-run printenv LD_PRELOAD
prints "$library:$PWD/other.so" env LD_PRELOAD="$PWD/other.so" "$run" printenv LD_PRELOAD

mv prefix 'a space'
'a space/bin/icc-run' grep -q 'a space/lib/libicc_mpi.so' /proc/self/maps ||
  fail "nothing was loaded from a path with a space"
mv 'a space' a:colon
refuses "cannot use a path with ':'" a:colon/bin/icc-run true
