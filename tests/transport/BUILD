load("@icc_host_mpi//:paths.bzl", "FAMILY")
load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_test")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

mpi_test(
    name = "shared_memory_test",
    srcs = ["shared_memory_test.cc"],
    ranks = [
        2,
        3,
    ],
    # Outside the sandbox, root may mount a small /dev/shm.
    tags = ["no-sandbox"],
    deps = ["//tests/runtime:reference"],
)

mpi_test(
    name = "shared_fifos_test",
    srcs = ["shared_fifos_test.cc"],
    ranks = [5],
    deps = ["//tests/runtime:reference"],
)

icc_test(
    name = "locality_test",
    srcs = ["locality_test.cc"],
    deps = ["//icc/transport"],
)

icc_test(
    name = "payload_test",
    srcs = ["payload_test.cc"],
    deps = ["//icc/transport"],
)

icc_test(
    name = "waiting_test",
    srcs = ["waiting_test.cc"],
    deps = ["//icc/transport"],
)

mpi_test(
    name = "nodes_test",
    srcs = ["nodes_test.cc"],
    env = {"MPIR_CVAR_NUM_CLIQUES": "3"},
    ranks = [
        6,
        7,
    ],
    deps = ["//tests/runtime:reference"],
)

cc_binary(
    name = "dying_rank",
    srcs = ["dying_rank.c"],
    copts = WARNINGS,
    deps = ["//icc"],
)

# These two drive MPICH's launcher.
ONLY_MPICH = [] if FAMILY == "mpich" else ["//bazel:never"]

sh_test(
    name = "death_test",
    srcs = ["death_test.sh"],
    args = [
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :dying_rank)",
    ],
    data = [
        ":dying_rank",
        "@icc_host_mpi//:mpiexec",
    ],
    target_compatible_with = ONLY_MPICH,
)

sh_test(
    name = "hosts_test",
    srcs = ["hosts_test.sh"],
    args = [
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :nodes_test_bin)",
    ],
    data = [
        ":nodes_test_bin",
        "@icc_host_mpi//:mpiexec",
    ],
    tags = [
        "no-sandbox",
        "slow",
    ],
    target_compatible_with = ONLY_MPICH,
)

# Every algorithm again, on the other transports and on a mix of them.
[
    mpi_run_test(
        name = name,
        binary = "//tests/runtime:algorithms_test_bin",
        env = env,
        ranks = ranks,
    )
    for name, env, ranks in [
        (
            "p2p_test",
            {"ICC_TRANSPORT": "p2p"},
            [
                2,
                5,
            ],
        ),
        (
            "single_copy_test",
            {"ICC_SINGLE_COPY": "1k"},
            [3],
        ),
        (
            "mixed_test",
            {"MPIR_CVAR_NUM_CLIQUES": "2"},
            [4],
        ),
    ]
]

mpi_run_test(
    name = "wide_p2p_test",
    binary = "//tests/runtime:algorithms_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [7],
    tags = ["slow"],
)

mpi_run_test(
    name = "p2p_communicator_test",
    binary = "//tests/runtime:communicator_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [3],
)

mpi_run_test(
    name = "p2p_trouble_test",
    binary = "//tests/runtime:trouble_test_bin",
    env = {"ICC_TRANSPORT": "p2p"},
    ranks = [4],
)
