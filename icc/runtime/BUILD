load("//bazel:rules.bzl", "icc_library")

package(default_visibility = [
    "//benchmarks/applications:__pkg__",
    "//icc/backend:__subpackages__",
    "//icc/capi:__pkg__",
    "//tests:__subpackages__",
    "//tools/harness:__pkg__",
    "//tools/plan:__pkg__",
    "//tools/tune:__pkg__",
])

icc_library(
    name = "settings",
    srcs = glob(["settings/*.cc"]),
    hdrs = glob(["settings/*.h"]),
    deps = [
        "//icc/base",
        "//icc/collectives",
        "//icc/groups",
    ],
)

icc_library(
    name = "collective_table",
    hdrs = ["collective_table.h"],
)

icc_library(
    name = "runtime",
    srcs = glob([
        "*.cc",
        "profile/*.cc",
        "verify/*.cc",
    ]),
    hdrs = glob(
        [
            "*.h",
            "profile/*.h",
            "verify/*.h",
        ],
        exclude = ["collective_table.h"],
    ),
    deps = [
        ":collective_table",
        ":settings",
        "//icc/base",
        "//icc/collectives",
        "//icc/groups",
        "//icc/mpi",
        "//icc/mpi:launch_checks",
        "//icc/ops",
        "//icc/schedule",
        "//icc/transport",
        "@icc_host_mpi//:mpi",
    ],
)
