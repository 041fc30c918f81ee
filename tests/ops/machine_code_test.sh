#!/usr/bin/env bash
# Reads the AVX2 and AVX-512 archives, which this processor may be unable to run.
set -euo pipefail

# Every kernel must use the widest registers, and no code may be visible to other objects: the linker
# could hand it to a caller on a processor that lacks the instructions.
check() {
  local archive=$1 register=$2
  if nm --defined-only --demangle "$archive" | grep ' [TW] '; then
    echo "$archive shares the functions above with other objects"
    return 1
  fi
  objdump --disassemble --demangle "$archive" | awk -v register="$register" '
    />:$/ { name = $0; uses[name] = 0; ++kernels }
    index($0, register) { ++uses[name] }
    END {
      for (name in uses) if (!uses[name]) { print "no " register " in " name; failed = 1 }
      exit failed || !kernels
    }'
}

check "$1" %ymm
check "$2" %zmm
