load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

mpi_test(
    name = "messages_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    copts = ["-O0"],
    ranks = [
        1,
        2,
    ],
    deps = [
        "//icc",
        "//tests/capi/requests:fixture",
        "//tests/runtime:allocations",
    ],
)

mpi_run_test(
    name = "p2p_test",
    binary = ":messages_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [3],
)

mpi_run_test(
    name = "two_nodes_test",
    binary = ":messages_test_bin",
    env = {"MPIR_CVAR_NUM_CLIQUES": "2"},
    ranks = [4],
)
