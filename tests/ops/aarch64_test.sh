#!/usr/bin/env bash
# Cross-compiles the kernels for aarch64, reads their machine code, and runs their tests in QEMU.
set -euo pipefail
gtest=/usr/src/googletest/googletest
root=$PWD
cd "$TEST_TMPDIR"

compile() {
  aarch64-linux-gnu-g++ -std=c++20 -Wno-psabi -I"$root" -I"$root/icc" -I$gtest -I$gtest/include -c "$@"
}
compile -O2 "$root"/icc/{base,ops}/*.cc
compile -O1 "$root"/tests/ops/*.cc
compile $gtest/src/{gtest-all,gtest_main}.cc

# Each kernel must compute on whole Neon registers, such as v0.2d, and not only load and store them.
# Neon cannot multiply 64-bit integers.
aarch64-linux-gnu-objdump --disassemble --demangle kernels_portable.o | awk '
  />:$/ { name = $0; if (name ~ /kernel</ && name !~ /long, .*kProd>/) { uses[name] = 0; ++kernels } }
  name in uses && $3 !~ /^(mov|movi|dup|ld.*|st.*)$/ && /v[0-9]+\.(16b|8h|4s|2d)/ { ++uses[name] }
  END {
    for (name in uses) if (!uses[name]) { print "no Neon arithmetic in " name; failed = 1 }
    print kernels " kernels"
    exit failed || !kernels
  }'

aarch64-linux-gnu-g++ ./*.o -o ops_test
qemu-aarch64 -L /usr/aarch64-linux-gnu ./ops_test
