load("//bazel:rules.bzl", "icc_library")

package(default_visibility = [
    "//icc/backend:__subpackages__",
    "//icc/capi:__pkg__",
    "//icc/runtime:__pkg__",
    "//tests:__subpackages__",
    "//tools/plan:__pkg__",
])

icc_library(
    name = "transport",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    deps = [
        "//icc/base",
        "//icc/groups",
        "//icc/mpi",
        "//icc/ops",
        "//icc/schedule",
        "@icc_host_mpi//:mpi",
    ],
)
