load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "types",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # A fused multiply-add would make a complex product depend on the order of its operands.
    copts = ["-ffp-contract=off"],
    visibility = [
        "//icc:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//icc/base",
        "//icc/mpi",
        "//icc/ops",
        "@icc_host_mpi//:mpi",
    ],
)
