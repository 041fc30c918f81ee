load("//bazel:rules.bzl", "icc_binary", "icc_library")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

icc_library(
    name = "fixture",
    testonly = True,
    hdrs = ["fixture.h"],
    visibility = ["//tests/capi/messages:__pkg__"],
    deps = ["//tests/capi:fixture"],
)

mpi_test(
    name = "requests_test",
    srcs = glob(["*.cc"]),
    copts = ["-O0"],
    ranks = [
        1,
        2,
        4,
    ],
    deps = [
        ":fixture",
        "//icc",
        "//icc/collectives",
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
