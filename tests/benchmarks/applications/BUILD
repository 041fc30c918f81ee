load("//bazel:rules.bzl", "icc_binary")

icc_binary(
    name = "small_application",
    testonly = True,
    srcs = ["small_application.cc"],
    deps = ["@icc_host_mpi//:mpi"],
)

sh_test(
    name = "comparison_test",
    srcs = ["comparison_test.py"],
    data = [
        ":small_application",
        "//benchmarks/applications:runner",
        "@icc_host_mpi//:mpiexec",
    ],
    env = {"MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)"},
    tags = ["cpu:2"],
)
