load("//bazel:rules.bzl", "icc_binary", "icc_library")
load("//tests/support:mpi_test.bzl", "FEWEST_RANKS_WITH_WINDOWS", "mpi_run_test", "mpi_test")

icc_library(
    name = "support",
    testonly = True,
    hdrs = glob(["*.h"]),
    visibility = [":__subpackages__"],
)

mpi_test(
    name = "adjoint_test",
    srcs = glob(["*_test.cc"]),
    # These are mostly assertions, which take long to optimise.
    copts = ["-O0"],
    ranks = range(FEWEST_RANKS_WITH_WINDOWS, 6),
    deps = [
        ":support",
        "//icc/adjoint",
    ],
)

mpi_run_test(
    name = "verified_test",
    binary = ":adjoint_test_bin",
    env = {"ICC_VERIFY": "1"},
    ranks = [3],
)

icc_binary(
    name = "lifetime",
    testonly = True,
    srcs = ["lifetime.cc"],
    copts = ["-O0"],
    deps = ["//icc/adjoint"],
)

mpi_run_test(
    name = "lifetime_test",
    binary = ":lifetime",
    ranks = [
        1,
        2,
    ],
)
