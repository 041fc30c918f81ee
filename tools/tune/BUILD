load("//bazel:rules.bzl", "icc_binary", "icc_library")

icc_library(
    name = "measurements",
    srcs = ["measurements.cc"],
    hdrs = ["measurements.h"],
    visibility = ["//tests/tools/tune:__pkg__"],
    deps = [
        "//icc/runtime:settings",
        "//tools/harness:sizes",
    ],
)

icc_binary(
    name = "icc-tune",
    srcs = [
        "main.cc",
        "probes.cc",
        "probes.h",
        "stopwatch.cc",
        "stopwatch.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        ":measurements",
        "//icc/ops",
        "//icc/runtime",
        "//icc/runtime:settings",
        "//tools/harness:launch",
        "//tools/harness:report",
        "//tools/harness:sizes",
        "//tools/harness:timing",
        "@icc_host_mpi//:mpi",
    ],
)
