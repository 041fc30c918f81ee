load("//bazel:rules.bzl", "icc_library")

package(default_visibility = [
    "//icc:__pkg__",
    "//icc/backend:__pkg__",
    "//tests:__subpackages__",
    "//tools/plan:__pkg__",
    "//tools/tune:__pkg__",
])

icc_library(
    name = "settings",
    srcs = glob(["settings/*.cc"]),
    hdrs = glob(["settings/*.h"]),
    deps = [
        "//icc/collectives",
        "//icc/groups",
        "//icc/transport:error",
    ],
)

icc_library(
    name = "verify_labels",
    hdrs = ["verify_labels.h"],
    visibility = ["//icc/backend/types:__pkg__"],
    deps = [
        "//icc/ops",
        "//icc/transport:error",
    ],
)

icc_library(
    name = "runtime",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["verify_labels.h"],
    ),
    deps = [
        ":settings",
        ":verify_labels",
        "//icc/collectives",
        "//icc/groups",
        "//icc/mpi",
        "//icc/ops",
        "//icc/schedule",
        "//icc/transport",
        "//icc/transport:error",
        "@icc_host_mpi//:mpi",
    ],
)
