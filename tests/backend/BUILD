load("@icc_host_mpi//:paths.bzl", "FAMILY", "HOST_NAME")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

package(default_visibility = ["//tests/runtime/verify:__pkg__"])

# One program holds all the suites, as each link of the engine takes a while.
mpi_test(
    name = "backend_test",
    srcs = [
        "differential_test.cc",
        "draws.h",
        "errors_test.cc",
        "fixture.h",
        "known_faults/arguments_test.cc",
        "known_faults/fixture.h",
        "known_faults/limits_test.cc",
        "known_faults/progress_test.cc",
        "known_faults/reductions_test.cc",
        "layouts.h",
        "movement_cases.cc",
        "reduction_cases.cc",
    ],
    args = ["--gtest_filter=-TwoRanks.*:Large.*"],
    ranks = [
        1,
        2,
        3,
        4,
        5,
    ],
    deps = ["//icc/backend"],
)

# Programs that are legal but unusual, and mistakes. The host's handlers end the job by default.
mpi_test(
    name = "robustness_test",
    srcs = [
        "aliasing_test.cc",
        "callbacks_test.cc",
        "constructors_test.cc",
        "fixture.h",
        "invisibility_test.cc",
        "mistakes_test.cc",
        "one_rank_test.cc",
        "soak_test.cc",
    ],
    args = ["--gtest_filter=-TimeLimit.*"],
    copts = ["-O0"],
    env = {"ICC_TAG_LIMIT": "32767"},
    ranks = [
        2,
        3,
        4,
    ],
    deps = ["//icc/backend"],
)

mpi_test(
    name = "requests_test",
    srcs = [
        "fixture.h",
        "requests/completion_test.cc",
        "requests/failures_test.cc",
        "requests/fixture.h",
        "requests/lifetimes_test.cc",
        "requests/persistent_test.cc",
        "requests/progress_test.cc",
    ],
    args = ["--gtest_filter=Requests.*"],
    copts = ["-O0"],
    ranks = [3],
    deps = ["//icc/backend"],
)

# The level of threads and the transport decide what keeps a pending call moving. Without threads an
# unknown host keeps every call, which one of these shows.
[mpi_run_test(
    name = name + "_requests_test",
    args = ["--gtest_filter=" + suites],
    binary = ":requests_test_bin",
    env = dict([
        setting.split("=")
        for setting in settings.split(" ")
        if setting != "ONE_THREAD=1" or FAMILY != "other" or name == "one_thread_p2p"
    ]),
    ranks = ranks,
) for name, suites, settings, ranks in [
    (
        "one_thread",
        "Requests.*",
        "ONE_THREAD=1 ICC_TAG_LIMIT=32767",
        [
            2,
            3,
        ],
    ),
    (
        "p2p",
        "Requests.*",
        "ICC_TRANSPORT=p2p",
        [3],
    ),
    (
        "one_thread_p2p",
        "Requests.*Advances*",
        "ONE_THREAD=1 ICC_TRANSPORT=p2p",
        [2],
    ),
    (
        "profiled",
        "Requests.*",
        "ONE_THREAD=1 ICC_STATS=1",
        [2],
    ),
    (
        "verified",
        "Verified.*:Requests.*Advances*",
        "ONE_THREAD=1 ICC_VERIFY=1",
        [3],
    ),
    (
        "time_limit",
        "TimeLimit.*",
        "ONE_THREAD=1 ICC_TIMEOUT=0.3",
        [2],
    ),
    (
        "reproducible",
        "Reproducible.*",
        "ONE_THREAD=1 ICC_REPRODUCIBLE=1",
        [3],
    ),
]]

# With tags to spare, context ids are exchanged ahead.
mpi_run_test(
    name = "many_tags_robustness_test",
    args = ["--gtest_filter=Constructors.*:*Callbacks.*:Soak.*"],
    binary = ":robustness_test_bin",
    ranks = [4],
)

mpi_test(
    name = "long_elements_test",
    srcs = [
        "fixture.h",
        "long_elements_test.cc",
    ],
    ranks = [
        2,
        3,
    ],
    deps = ["//icc/backend"],
)

[mpi_run_test(
    name = "long_elements_%s_test" % algorithm,
    binary = ":long_elements_test_bin",
    env = {"ICC_ALGORITHM": algorithm},
    ranks = [4],
) for algorithm in [
    "bucket",
    "direct",
    "multiplying",
    "pipelined",
    "twin_tree",
]]

[mpi_run_test(
    name = name + "_test",
    args = ["--gtest_filter=" + suites],
    binary = ":robustness_test_bin",
    env = dict(
        settings,
        ICC_TAG_LIMIT = "32767",
    ),
    ranks = ranks,
    tags = tags,
) for name, suites, settings, ranks, tags in [
    (
        "p2p_robustness",
        "-TimeLimit.*",
        {"ICC_TRANSPORT": "p2p"},
        [3],
        [],
    ),
    # A profile's clock rounds, and a comparison starts each call with a barrier.
    (
        "profiled_robustness",
        "-TimeLimit.*:*NoFloatingPointFlag:Soak.*",
        {"ICC_STATS": "1"},
        [3],
        [],
    ),
    (
        "compared_robustness",
        "*Callbacks.*:ErrorHandlers.*:Invisibility.*:*NeverMade-*NoFloatingPointFlag:*OnlyItsResult:*RoundingMode",
        {"ICC_COMPARE": "1"},
        [3],
        [],
    ),
    (
        "profiled_host_robustness",
        "*Callbacks.*:*Idup:*NothingOfOurs",
        {
            "ICC_DISABLE": "1",
            "ICC_STATS": "1",
        },
        [3],
        [],
    ),
    (
        "two_nodes_robustness",
        "Mistakes.*:Soak.*",
        {"MPIR_CVAR_NUM_CLIQUES": "2"},
        [4],
        [],
    ),
    (
        "time_limit",
        "*Idup:TimeLimit.*:Soak.*",
        {"ICC_TIMEOUT": "0.3"},
        [3],
        ["exclusive"],
    ),
    (
        "p2p_time_limit",
        "*Idup:TimeLimit.*:Soak.*",
        {
            "ICC_TIMEOUT": "0.3",
            "ICC_TRANSPORT": "p2p",
        },
        [3],
        ["exclusive"],
    ),
]]

mpi_run_test(
    name = "two_ranks_test",
    args = ["--gtest_filter=TwoRanks.*"],
    binary = ":backend_test_bin",
    env = {"ICC_TAG_LIMIT": "32767"},
    ranks = [2],
)

# The same inputs on paths that the automatic choice does not take here: ranks and settings.
VARIANTS = {
    "bucket": (
        4,
        {"ICC_ALGORITHM": "alltoall:pairwise;bucket"},
    ),
    "circulant": (
        5,
        {"ICC_ALGORITHM": "alltoall:bruck;circulant"},
    ),
    "halving": (
        5,
        {"ICC_ALGORITHM": "halving"},
    ),
    "one_thread": (
        3,
        {"ONE_THREAD": "1"},
    ),
    "pipelined": (
        3,
        {"ICC_ALGORITHM": "pipelined"},
    ),
    "profiled": (
        4,
        {"ICC_STATS": "1"},
    ),
    "short": (
        3,
        {"ICC_ALGORITHM": "short"},
    ),
    "small_chunks": (
        3,
        {"ICC_CHUNK": "4k"},
    ),
    "twin_tree": (
        4,
        {"ICC_ALGORITHM": "twin_tree"},
    ),
    "two_nodes": (
        4,
        {"MPIR_CVAR_NUM_CLIQUES": "2"},
    ),
}

[mpi_run_test(
    name = name + "_test",
    args = ["--gtest_filter=Differential.*:AnyRanks.*-*.ManyShortCalls*"],
    binary = ":backend_test_bin",
    env = dict(
        settings,
        SEEDS = "120",
    ),
    ranks = [ranks],
) for name, (ranks, settings) in VARIANTS.items()]

mpi_run_test(
    name = "large_test",
    args = ["--gtest_filter=Large.*"],
    binary = ":backend_test_bin",
    env = {"ICC_ALGORITHM": "bucket"},
    ranks = [2],
    tags = [
        "exclusive",
        "slow",
    ],
)

[sh_test(
    name = name,
    srcs = ["programs_test.py"],
    args = [suite],
    data = data + [
        "//icc/backend:libicc_mpi.so.1",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
    env = {
        "FAMILY": FAMILY,
        "HOST_NAME": HOST_NAME,
        "MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)",
    },
    tags = tags,
) for name, suite, data, tags in [
    (
        "programs_test",
        "Programs",
        [
            ":backend_test_bin",
            "//tests/backend/clients",
        ],
        [],
    ),
    (
        "wrong_host_test",
        "WrongHost",
        [
            "//icc:libicc.so.1",
            "//tests/backend/clients",
            "//tests/backend/clients:client.F90",
            "//tests/backend/clients:client.cc",
        ],
        ["slow"],
    ),
]]

sh_test(
    name = "profile_test",
    srcs = ["profile_test.py"],
    data = [
        "version_1.profile.json",
        "//icc/backend:libicc_mpi.so.1",
        "//tests/backend/clients",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
    env = {
        "FAMILY": FAMILY,
        "MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)",
    },
)
