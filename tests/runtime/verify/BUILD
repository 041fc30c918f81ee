load("//bazel:rules.bzl", "icc_library")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

icc_library(
    name = "printed",
    testonly = True,
    hdrs = ["printed.h"],
    visibility = ["//tests:__subpackages__"],
)

INTERFACES = {
    "drop_in": "//icc/backend",
    "interface": "//icc",
}

[mpi_test(
    name = name + "_test",
    srcs = [
        name + "_test.cc",
    ],
    copts = ["-O0"],
    env = {"ICC_VERIFY": "1"},
    ranks = [3],
    deps = [
        library,
        ":printed",
    ],
) for name, library in INTERFACES.items()]

[mpi_run_test(
    name = name + "_p2p_test",
    binary = ":{}_test_bin".format(name),
    env = {
        "ICC_TRANSPORT": "p2p",
        "ICC_VERIFY": "1",
    },
    ranks = [3],
) for name in INTERFACES]

mpi_run_test(
    name = "no_false_alarms_test",
    args = ["--gtest_filter=Differential.*"],
    binary = "//tests/backend:backend_test_bin",
    env = {
        "ICC_VERIFY": "1",
        "SEEDS": "120",
    },
    ranks = [3],
)
