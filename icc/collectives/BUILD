load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "collectives",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//icc/backend:__pkg__",
        "//icc/runtime:__pkg__",
        "//tests:__subpackages__",
        "//tools/plan:__pkg__",
    ],
    deps = [
        "//icc/groups",
        "//icc/schedule",
    ],
)
