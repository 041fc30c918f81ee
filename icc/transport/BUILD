load("//bazel:rules.bzl", "icc_library")

package(default_visibility = [
    "//icc:__pkg__",
    "//icc/backend:__subpackages__",
    "//icc/runtime:__pkg__",
    "//tests:__subpackages__",
    "//tools/plan:__pkg__",
])

icc_library(
    name = "error",
    hdrs = ["error.h"],
)

icc_library(
    name = "transport",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(
        ["**/*.h"],
        exclude = ["error.h"],
    ),
    deps = [
        ":error",
        "//icc/mpi",
        "//icc/ops",
        "//icc/schedule",
        "@icc_host_mpi//:mpi",
    ],
)
