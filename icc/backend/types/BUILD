load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "types",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # A fused multiply-add would make a complex product depend on the order of its operands.
    copts = ["-ffp-contract=off"],
    visibility = [
        "//icc/backend:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//icc/mpi",
        "//icc/ops",
        "//icc/runtime:verify_labels",
        "//icc/schedule",
        "//icc/transport",
        "//icc/transport:error",
        "@icc_host_mpi//:mpi",
    ],
)
