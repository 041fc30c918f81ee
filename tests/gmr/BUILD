load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

mpi_test(
    name = "gmr_test",
    # The first test of the first file must be the first to run.
    srcs = [
        "allocation_test.cc",
        "bad_input_test.cc",
        "fixture.h",
        "model.h",
        "transfers_test.cc",
        "unusual_test.cc",
    ],
    copts = [
        # These are mostly assertions, which take long to optimise.
        "-O0",
        "-DGMR_WITHOUT_ARMCI",
    ],
    ranks = range(1, 5),
    deps = ["//icc/gmr"],
)

mpi_run_test(
    name = "two_nodes_test",
    binary = ":gmr_test_bin",
    env = {"MPIR_CVAR_NUM_CLIQUES": "2"},
    ranks = [4],
)

mpi_run_test(
    name = "p2p_test",
    binary = ":gmr_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [2],
)

sh_test(
    name = "fatal_test",
    size = "small",
    srcs = ["fatal_test.sh"],
    args = [
        "$(rootpath //tests/support:run_ranks.sh)",
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :gmr_test_bin)",
    ],
    data = [
        ":gmr_test_bin",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
)
