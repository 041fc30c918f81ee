load("//bazel:rules.bzl", "icc_library")
load("//tests/support:mpi_test.bzl", "FEWEST_RANKS_WITH_WINDOWS", "mpi_test")

# Debian's libadolc-dev.
icc_library(
    name = "system_adolc",
    testonly = True,
    linkopts = ["-ladolc"],
)

mpi_test(
    name = "adolc_test",
    srcs = [
        "adolc_test.cc",
        "drivers.h",
    ],
    ranks = range(FEWEST_RANKS_WITH_WINDOWS, 4),
    deps = [
        ":system_adolc",
        "//icc/adjoint",
    ],
)
