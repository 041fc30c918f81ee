#!/usr/bin/env bash
# Unpacks the archive, moves it, and builds and runs other people's projects against it.
# Usage: projects_test.sh ARCHIVE MPIEXEC MPICC
set -euo pipefail
source tests/install/checks.sh
archive=$PWD/$1 mpiexec=$PWD/$2 mpicc=$PWD/$3 run_ranks=$PWD/tests/support/run_ranks.sh

cp -RL tests/install/project/* examples/row_sums.c MODULE.bazel "$TEST_TMPDIR"
cp tests/install/first_program.cc "$TEST_TMPDIR/cxx"
cd "$TEST_TMPDIR"
tar --extract --file="$archive"
prefix=$PWD/moved
mv "$(basename "$archive" .tar.gz)" "$prefix"

runs() { logged log "$run_ranks" 30 "$mpiexec" 2 "$@"; }

runs_over_icc() {
  ICC_STATS=1 runs "$@"
  served log allreduce
}

echo "== pkg-config"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
pkg-config --atleast-version=1 icc icc-mpi icc-ampi icc-gmr || fail "pkg-config does not find iCC 1"
read -ra library_flags < <(pkg-config --cflags --libs icc)
read -ra drop_in_flags < <(pkg-config --cflags --libs icc-mpi)
refuses "compile with -std=c++20" g++ -std=c++17 -E cxx/first_program.cc "${library_flags[@]}"
gcc row_sums.c -o row_sums "${library_flags[@]}"
runs ./row_sums
read -ra adjoint_flags < <(pkg-config --cflags --libs icc-ampi)
gcc tangent.c -o tangent "${adjoint_flags[@]}"
runs ./tangent
read -ra region_flags < <(pkg-config --cflags --libs icc-gmr)
gcc counter.c -o counter "${region_flags[@]}"
runs ./counter
gcc -Wl,--as-needed main.c sum.c -o direct "${drop_in_flags[@]}"
runs_over_icc ./direct
"$mpicc" -shared -fPIC sum.c -o "$PWD/libsum.so"
gcc -Wl,--as-needed main.c -o indirect "${drop_in_flags[@]}" "$PWD/libsum.so"
runs_over_icc ./indirect

echo "== The host's compiler wrapper"
"$mpicc" -Wl,--as-needed main.c sum.c -o relinked -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -licc_mpi
runs_over_icc ./relinked

mv "$prefix" "$prefix again"
prefix+=" again"

echo "== CMake"
cmake -S . -B build -DCMAKE_PREFIX_PATH="$prefix" -DMPI_C_COMPILER="$mpicc"
cmake --build build
runs build/row_sums
runs build/tangent
runs build/counter
runs_over_icc build/direct
runs_over_icc build/indirect

cmake -S cxx -B build_cxx -DCMAKE_PREFIX_PATH="$prefix"
cmake --build build_cxx
runs build_cxx/first_program

echo "== --version"
version=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion icc)
grep -qx "    version = \"$version\"," MODULE.bazel || fail "MODULE.bazel is not of version $version"
for tool in "$prefix"/bin/*; do
  [[ $("$tool" --version) == "${tool##*/} (iCC) $version"$'\n'"Built for "*@(MPI|MVAPICH)*[0-9].[0-9]* ]] ||
    fail "$tool --version does not name both iCC and its host"
done

echo "== icc-run"
"$mpicc" main.c sum.c -o unchanged
runs_over_icc "$prefix/bin/icc-run" ./unchanged
ICC_STATS=1 runs "$prefix/bin/icc-run" --disable ./unchanged
refuses "iCC ran no allreduce" served log allreduce

echo "== icc-bench"
runs "$prefix/bin/icc-bench" --collectives allreduce --sizes 64
grep -q allreduce log || fail "icc-bench printed no result"
