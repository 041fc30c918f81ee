load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "schedule",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//icc/collectives:__pkg__",
        "//icc/runtime:__pkg__",
        "//icc/transport:__pkg__",
        "//tests:__subpackages__",
        "//tools/plan:__pkg__",
    ],
    deps = [
        "//icc/base",
        "//icc/groups",
    ],
)

icc_library(
    name = "checker",
    srcs = glob(["checker/*.cc"]),
    hdrs = glob(["checker/*.h"]),
    visibility = ["//tests:__subpackages__"],
    deps = [":schedule"],
)
