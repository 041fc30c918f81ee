load("//bazel:rules.bzl", "icc_library")

package(default_visibility = ["//:__subpackages__"])

exports_files([
    "run_ranks.sh",
    "yielding_host.cc",
])

icc_library(
    name = "yielding_host",
    testonly = True,
    srcs = ["yielding_host.cc"],
    linkopts = ["-ldl"],
    alwayslink = True,
)

icc_library(
    name = "host",
    testonly = True,
    hdrs = ["host.h"],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_library(
    name = "mpi_main",
    testonly = True,
    srcs = [
        "mpi_main.cc",
    ],
    copts = ["-O1"],
    deps = [
        ":host",
        ":yielding_host",
        "//bazel:gtest",
    ],
    alwayslink = True,
)
