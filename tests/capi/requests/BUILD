load("//bazel:rules.bzl", "icc_binary")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

mpi_test(
    name = "requests_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = ["-O0"],
    ranks = [
        1,
        2,
        4,
    ],
    deps = [
        "//icc",
        "//icc/collectives",
        "//tests/capi:fixture",
        "//tests/runtime:allocations",
        "//tests/runtime/verify:printed",
    ],
)

mpi_run_test(
    name = "p2p_test",
    binary = ":requests_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [3],
)

icc_binary(
    name = "funneled",
    testonly = True,
    srcs = ["funneled/main.cc"],
    deps = ["//icc"],
)

mpi_run_test(
    name = "funneled_test",
    binary = ":funneled",
    ranks = [2],
)
