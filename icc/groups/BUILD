load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "groups",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//icc/capi:__pkg__",
        "//icc/collectives:__pkg__",
        "//icc/runtime:__pkg__",
        "//icc/schedule:__pkg__",
        "//icc/transport:__pkg__",
        "//tests:__subpackages__",
        "//tools/plan:__pkg__",
    ],
)
