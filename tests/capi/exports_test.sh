#!/usr/bin/env bash
# The shared library exports all that the public headers declare, and nothing else.
# Usage: exports_test.sh LIBRARY HEADER...
set -euo pipefail
library=$1
shift

# Every name, less comments, macros, enumerators and types.
declared() {
  grep -hv '^#' "$@" | sed -E 's,/[*/].*,,; /^ \*/d' | grep -oE '\biCC_\w+' |
    grep -vE 'enum$|_function$|^iCC_g_(t[A-Za-z]+|DATATYPE_NAME|Datatype|Uop|Op|Group|Comm|Request|Status|ANY_[A-Z]+|TAG_UB|UNDEFINED|[A-Z]+_NULL|OK|ERROR_[A-Z_]+)$'
}

diff <(declared "$@" | sort -u) <(nm -D --defined-only --format=just-symbols "$library" | sort)
readelf -d "$library" | grep -F 'soname: [libicc.so.1]'
