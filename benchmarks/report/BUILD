load("//bazel:rules.bzl", "icc_library")

# Sizes, result records and their formats. Free of MPI, so any benchmark can use it.
icc_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//:__subpackages__"],
)
