load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_binary", "icc_library")

package(default_visibility = ["//benchmarks:users"])

icc_library(
    name = "cases",
    srcs = [
        "cases.cc",
        "cell.cc",
        "expected.cc",
        "operands.cc",
        "requests.h",
        "totals.cc",
        "totals.h",
    ],
    hdrs = [
        "cases.h",
        "cell.h",
        "expected.h",
        "operands.h",
    ],
    deps = [
        "//icc",
        "//tools/harness:launch",
        "//tools/harness:sizes",
        "//tools/harness:turn",
        "@icc_host_mpi//:mpi",
    ],
)

icc_library(
    name = "compare_main",
    srcs = [
        "compare.cc",
        "measure.cc",
        "measure.h",
    ],
    deps = [
        ":cases",
        "//benchmarks/patterns",
        "//tools/harness:alternate",
        "//tools/harness:launch",
        "//tools/harness:report",
        "//tools/harness:sizes",
    ],
)

icc_binary(
    name = "icc-bench",
    deps = [":compare_main"],
)

icc_binary(
    name = "memory",
    srcs = ["memory.cc"],
    deps = [
        ":cases",
        "//tools/harness:launch",
        "//tools/harness:report",
        "//tools/harness:sizes",
    ],
)

cc_binary(
    name = "back_to_back",
    srcs = ["back_to_back.c"],
    copts = WARNINGS,
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "waiting",
    srcs = ["waiting.cc"],
    deps = [
        "//tools/harness:timing",
        "@icc_host_mpi//:mpi",
    ],
)

sh_binary(
    name = "summarise",
    srcs = ["summarise.py"],
    data = ["result_files.py"],
)

sh_binary(
    name = "fastest",
    srcs = ["fastest.py"],
    data = ["result_files.py"],
)
