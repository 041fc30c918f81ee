#!/usr/bin/env bash
# The first error from each mistake in a file is iCC's own message, and the cures compile.
# Usage: misuse_test.sh CASES
set -euo pipefail
source tests/install/checks.sh
cases=$1 log=$TEST_TMPDIR/log

compile() {
  LC_ALL=C g++ -std=c++20 -fsyntax-only -ftemplate-backtrace-limit=0 -I. -Iicc "$@" "$cases"
}

compile || fail "the cures do not compile"
if compile -DMAKE_MISTAKES 2>"$log"; then fail "the mistakes compile"; fi

# Before an error, GCC names the line whose call led to it.
first_error_from() {
  awk -F: -v file="$cases" -v wanted="$1" \
    '$1 == file && $2 ~ /^[0-9]+$/ { line = $2 } / error: / && line == wanted { print; exit }' "$log"
}

checked=0
while IFS='"' read -r place message _; do
  line=${place%%:*}
  error=$(first_error_from "$line")
  [[ $error == *"static assertion failed: icc: $message"* ]] ||
    fail "line $line should say '$message', but says: $error"
  checked=$((checked + 1))
done < <(grep -n '^ *CASE(' "$cases")
((checked > 0)) || fail "$cases has no cases"
