# What users can name in a released iCC. Add to these lists at a release, and never take away.

load("@icc_host_mpi//:paths.bzl", "FAMILY")
load("//bazel:rules.bzl", "icc_binary")
load("//tests/support:mpi_test.bzl", "mpi_run_test")
load(":labels.bzl", "released_labels")

package(default_testonly = True)

sh_test(
    name = "release_test",
    size = "small",
    srcs = ["release_test.py"],
    data = glob(["**/*.txt"]) + [
        ":labels",
        "//:install",
        "//benchmarks:back_to_back.c",
        "//benchmarks:waiting",
        "@icc_host_mpi//:mpicc",
    ],
    env = {
        "FAMILY": FAMILY,
        "INSTALLER": "$(rootpath //:install)",
        "MPICC": "$(rootpath @icc_host_mpi//:mpicc)",
    },
)

sh_test(
    name = "result_files_test",
    size = "small",
    srcs = ["result_files_test.py"],
    data = [
        "//benchmarks:summarise",
        "//tests/benchmarks:fixtures",
    ],
)

released_labels(
    name = "labels",
    others = [
        "//:archive",
        "//:icc",
        "//:icc_ampi",
        "//:icc_gmr",
        "//:icc_mpi",
        "//benchmarks:alternate",
        "//benchmarks:harness",
        "//tests/soak:soak_test_np2",
        "//tests/soak:soak_test_np5",
        "@icc_host_mpi//:mpi",
    ],
    programs = [
        "//:install",
        "//benchmarks:adjoint",
        "//benchmarks:compare",
        "//benchmarks:icc-bench",
        "//benchmarks:memory",
        "//benchmarks:summarise",
        "//benchmarks:waiting",
        "//benchmarks/kernels",
        "//examples:adjoint_heat",
        "//examples:load_balancing",
        "//tools/plan:icc-plan",
        "//tools/tune:icc-tune",
    ],
)

# Apart, since Bazel skips whatever depends on one of these where SimGrid or ARMCI cannot be had.
[released_labels(
    name = name + "_label",
    programs = ["//benchmarks:" + name],
) for name in [
    "armci",
    "mesh",
]]

icc_binary(
    name = "own_benchmark",
    srcs = ["own_benchmark.cc"],
    copts = ["-O0"],
    deps = [
        "//benchmarks:alternate",
        "//benchmarks:harness",
    ],
)

mpi_run_test(
    name = "own_benchmark_test",
    args = ["--quick"],
    binary = ":own_benchmark",
    ranks = [1],
)
