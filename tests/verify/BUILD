load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

INTERFACES = {
    "drop_in": "//icc/backend",
    "interface": "//icc",
}

[mpi_test(
    name = name + "_test",
    srcs = [
        name + "_test.cc",
        "printed.h",
    ],
    copts = ["-O0"],
    env = {"ICC_VERIFY": "1"},
    ranks = [3],
    deps = [library],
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
