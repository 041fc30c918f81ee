load("//bazel:rules.bzl", "icc_library")

# The drop-in is linked in, so MPI_X is iCC's call and PMPI_X the host's.
icc_library(
    name = "patterns",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//benchmarks/collectives:__pkg__"],
    deps = [
        "//icc/backend",
        "//tools/harness:alternate",
        "//tools/harness:launch",
        "//tools/harness:sizes",
        "@icc_host_mpi//:mpi",
    ],
)
