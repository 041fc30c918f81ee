load("//bazel:rules.bzl", "icc_binary")

# icc-bench over a faulty allreduce, exact sum and gatherv, to show that its checks can fail.
icc_binary(
    name = "faulty_bench",
    testonly = True,
    srcs = ["faulty_allreduce.cc"],
    linkopts = [
        "-Wl,--wrap=iCC_g_Allreduce",
        "-Wl,--wrap=iCC_g_Exact_sum",
        "-Wl,--wrap=MPI_Gatherv",
    ],
    deps = [
        "//benchmarks/collectives:compare_main",
        "//icc",
    ],
)

sh_test(
    name = "fastest_test",
    srcs = ["fastest_test.py"],
    data = ["//benchmarks/collectives:fastest"],
)

sh_test(
    name = "command_test",
    srcs = ["command_test.py"],
    data = [
        ":faulty_bench",
        "//benchmarks:icc-bench",
        "//benchmarks:memory",
        "//tests/benchmarks:fixtures",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
    env = {"MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)"},
    tags = ["cpu:2"],
)
