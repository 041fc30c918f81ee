load("//bazel:rules.bzl", "icc_binary", "icc_test")
load("//tests/support:mpi_test.bzl", "mpi_run_test")

icc_test(
    name = "report_test",
    size = "small",
    srcs = ["report_test.cc"],
    deps = ["//benchmarks/report"],
)

# icc-bench over a faulty allreduce and exact sum, to show that its checks can fail.
icc_binary(
    name = "faulty_bench",
    testonly = True,
    srcs = ["faulty_allreduce.cc"],
    linkopts = [
        "-Wl,--wrap=iCC_g_Allreduce",
        "-Wl,--wrap=iCC_g_Exact_sum",
    ],
    deps = [
        "//benchmarks:compare_main",
        "//icc",
    ],
)

sh_test(
    name = "command_test",
    srcs = ["command_test.py"],
    data = [
        ":faulty_bench",
        "//benchmarks:icc-bench",
        "//benchmarks:memory",
        "@icc_host_mpi//:mpiexec",
    ] + glob(["fixtures/*"]),
    env = {"MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)"},
    tags = ["cpu:2"],
)

mpi_run_test(
    name = "adjoint_test",
    args = ["--quick"],
    binary = "//benchmarks:adjoint",
    ranks = [2],
    tags = ["cpu:2"],
)
