load("//bazel:rules.bzl", "icc_binary", "icc_library")

icc_library(
    name = "findings",
    srcs = ["findings.cc"],
    hdrs = ["findings.h"],
    visibility = ["//tests/tune:__pkg__"],
    deps = [
        "//benchmarks/report",
        "//icc/runtime:settings",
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
        ":findings",
        "//benchmarks:harness",
        "//benchmarks/report",
        "//icc/ops",
        "//icc/runtime",
        "//icc/runtime:settings",
        "@icc_host_mpi//:mpi",
    ],
)
