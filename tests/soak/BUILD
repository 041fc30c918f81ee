load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

package(default_visibility = ["//tests/release:__pkg__"])

mpi_test(
    name = "soak_test",
    srcs = ["soak_test.cc"],
    ranks = [
        2,
        5,
    ],
    deps = ["//tests/runtime:reference"],
)

# Calls on each of the two transports, by the number of ranks: a million in all.
CALLS = {
    2: 200000,
    3: 120000,
    4: 70000,
    5: 40000,
    6: 30000,
    7: 20000,
    8: 20000,
}

[mpi_run_test(
    name = "million_{}_test".format(ranks),
    args = ["--gtest_filter=*.MixedCalls*"],
    binary = ":soak_test_bin",
    env = {"CALLS": str(calls)},
    ranks = [ranks],
    seconds = 280,
    tags = ["slow"],
) for ranks, calls in CALLS.items()]

# The short list for --config=asan.
test_suite(
    name = "sanitized",
    tests = [
        ":soak_test",
        "//tests/backend:backend_test_np3",
        "//tests/backend:robustness_test_np3",
    ],
)
