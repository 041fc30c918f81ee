load("@icc_host_mpi//:paths.bzl", "MPIEXEC")
load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_binary", "icc_library")

package(default_visibility = ["//tests/benchmarks:__pkg__"])

icc_library(
    name = "expected",
    srcs = [
        "expected.cc",
        "operands.cc",
        "totals.cc",
    ],
    hdrs = [
        "expected.h",
        "operands.h",
        "totals.h",
    ],
)

# What the programs that run on real ranks share.
icc_library(
    name = "harness",
    srcs = [
        "cases.cc",
        "cell.cc",
        "launch.cc",
        "options.cc",
        "requests.h",
        "world.cc",
    ],
    hdrs = [
        "cases.h",
        "cell.h",
        "launch.h",
        "options.h",
        "turn.h",
        "world.h",
    ],
    local_defines = ["ICC_HOST_MPIEXEC='\"{}\"'".format(MPIEXEC)],
    visibility = ["//:__subpackages__"],
    deps = [
        ":expected",
        "//benchmarks/report",
        "//icc",
        "@icc_host_mpi//:mpi",
    ],
)

# Times any two operations in turns.
icc_library(
    name = "alternate",
    srcs = ["alternate.cc"],
    hdrs = ["alternate.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        ":harness",
        "//bazel:benchmark",
        "//benchmarks/report",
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
        ":alternate",
        ":harness",
        "//benchmarks/report",
    ],
)

icc_binary(
    name = "icc-bench",
    visibility = ["//:__subpackages__"],
    deps = [":compare_main"],
)

alias(
    name = "compare",
    actual = ":icc-bench",
)

icc_binary(
    name = "memory",
    srcs = ["memory.cc"],
    deps = [
        ":harness",
        "//benchmarks/report",
    ],
)

icc_binary(
    name = "adjoint",
    srcs = ["adjoint.cc"],
    deps = [
        ":alternate",
        ":harness",
        "//benchmarks/report",
        "//icc/adjoint",
    ],
)

sh_binary(
    name = "mesh",
    srcs = ["//benchmarks/simulated:mesh.py"],
    data = ["//benchmarks/simulated:mesh_files"],
    visibility = ["//tests/simulated:__pkg__"],
)

cc_binary(
    name = "back_to_back",
    srcs = ["back_to_back.c"],
    copts = WARNINGS,
    deps = ["@icc_host_mpi//:mpi"],
)

sh_binary(
    name = "summarise",
    srcs = ["summarise.py"],
)
