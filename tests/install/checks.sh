# shellcheck shell=bash
# Assertions for the scripts that use an installed iCC.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# refuses TEXT COMMAND...   The command fails, and says TEXT.
refuses() {
  local expected=$1 output
  shift
  if output=$("$@" 2>&1); then fail "'$*' succeeded"; fi
  [[ $output == *"$expected"* ]] || fail "'$*' said: $output"
}

# logged FILE COMMAND...   The command succeeds. Its output goes to FILE, and is shown.
logged() {
  local log=$1 status=0
  shift
  "$@" >"$log" 2>&1 || status=$?
  cat "$log"
  ((status == 0)) || fail "'$*' exited with status $status"
}

# served LOG COLLECTIVE...   ICC_STATS shows that iCC ran each of these, and left the host nothing.
served() {
  local log=$1 collective
  for collective in "${@:2}"; do
    grep -qE "^icc: +$collective +[1-9][0-9]* calls? +[0-9]+ bytes" "$log" ||
      fail "iCC ran no $collective"
  done
  if grep -E '^icc: .* to the host' "$log"; then fail "the calls above went to the host"; fi
}
