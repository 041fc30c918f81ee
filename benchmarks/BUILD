load("@icc_host_mpi//:paths.bzl", "FAMILY", "MPIEXEC")
load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_binary", "icc_library")

package(default_visibility = ["//tests/benchmarks:__pkg__"])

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
        ":harness",
        "//benchmarks/report",
        "//icc",
        "@icc_host_mpi//:mpi",
    ],
)

# What the programs that run on real ranks share.
icc_library(
    name = "harness",
    srcs = [
        "launch.cc",
        "options.cc",
        "world.cc",
    ],
    hdrs = [
        "launch.h",
        "options.h",
        "turn.h",
        "world.h",
    ],
    local_defines = ["ICC_HOST_MPIEXEC='\"{}\"'".format(MPIEXEC)],
    visibility = ["//:__subpackages__"],
    deps = [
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
        ":cases",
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
        ":cases",
        ":harness",
        "//benchmarks/report",
    ],
)

icc_binary(
    name = "adjoint",
    srcs = glob(["adjoint*"]),
    deps = [
        ":alternate",
        ":harness",
        "//benchmarks/report",
        "//icc/adjoint",
    ],
)

# These are manual, since a plain build does not install ARMCI.
icc_library(
    name = "armci_client",
    srcs = ["armci_client.cc"],
    linkopts = ["-larmci-" + FAMILY],
    tags = ["manual"],
    # Debian builds ARMCI for two hosts only.
    target_compatible_with = ["@platforms//:incompatible"] if FAMILY == "other" else [],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "armci_stock",
    tags = ["manual"],
    deps = [":armci_client"],
)

icc_binary(
    name = "armci_icc",
    tags = ["manual"],
    deps = [
        ":armci_client",
        "//icc/gmr",
    ],
)

sh_binary(
    name = "armci",
    srcs = ["armci.py"],
    args = [
        "--mpiexec=$(rootpath @icc_host_mpi//:mpiexec)",
        "--stock=$(rootpath :armci_stock)",
        "--icc=$(rootpath :armci_icc)",
    ],
    data = [
        ":armci_icc",
        ":armci_stock",
        "@icc_host_mpi//:mpiexec",
    ],
    tags = ["manual"],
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

icc_binary(
    name = "waiting",
    srcs = ["waiting.cc"],
    deps = ["@icc_host_mpi//:mpi"],
)

sh_binary(
    name = "summarise",
    srcs = ["summarise.py"],
)
