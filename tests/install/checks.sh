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

# The rest take the name of a library under $prefix/lib.

dynamic_entries() { objdump -p "${prefix:?}/lib/$1" | awk -v tag="$2" '$1 == tag { print $2 }'; }

# Absolute symbols are version labels.
exported() {
  nm --dynamic --defined-only "$prefix/lib/$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }'
}

# check_library FILE [SONAME]   It needs only MPI, the C and C++ runtimes, and SONAME.
check_library() {
  [[ $(dynamic_entries "$1" SONAME) == "$1.1" ]] || fail "the soname is not $1.1"
  [[ -n $(exported "$1") ]] || fail "$1 exports nothing"
  [[ $(dynamic_entries "$1" NEEDED |
    sed -E '/^(lib(mpi|mpi_abi|mpich|open_mpi|stdc\+\+|gcc_s|c|m)\.so|ld-linux)/d') == "${2:-}" ]] ||
    fail "$1 needs the wrong libraries: $(dynamic_entries "$1" NEEDED)"
}

# check_optional_library NAME   libicc_NAME.so uses the libicc.so beside it, which does not use it.
check_optional_library() {
  local library=libicc_$1.so run_path symbols
  check_library libicc.so
  check_library "$library" libicc.so.1

  run_path=$(dynamic_entries "$library" RUNPATH)
  [[ :$run_path: == *":\$ORIGIN:"* && $run_path != *_solib* && $run_path != *bazel-* ]] ||
    fail "the run path of $library is '$run_path'"

  symbols=$(nm --demangle "$prefix/lib/$library")
  [[ $symbols == *" U iCC_"* ]] || fail "$library does not call libicc.so"
  if grep -E ' [^U] (iCC_|icc::core::)' <<<"$symbols"; then
    fail "$library has its own copy of the above"
  fi
  if grep -E ' U P?MPI_(Type_get_contents|Type_create_keyval|Pack$|Unpack)' <<<"$symbols"; then
    fail "$library decodes, caches or packs datatypes itself"
  fi
}
