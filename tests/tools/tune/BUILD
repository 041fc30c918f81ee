load("//bazel:rules.bzl", "icc_test")

icc_test(
    name = "measurements_test",
    size = "small",
    srcs = ["measurements_test.cc"],
    deps = [
        "//icc/runtime:settings",
        "//tools/tune:measurements",
    ],
)

sh_test(
    name = "command_test",
    srcs = ["command_test.py"],
    data = [
        "//tests/support:run_ranks.sh",
        "//tools/plan:icc-plan",
        "//tools/tune:icc-tune",
        "@icc_host_mpi//:mpiexec",
    ],
    env = {"MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)"},
    tags = ["cpu:2"],
)
