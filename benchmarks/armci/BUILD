load("@icc_host_mpi//:paths.bzl", "FAMILY")
load("//bazel:rules.bzl", "icc_binary", "icc_library")

# These are manual, since a plain build does not install ARMCI.
icc_library(
    name = "armci_client",
    srcs = ["armci_client.cc"],
    linkopts = ["-larmci-" + FAMILY],
    tags = ["manual"],
    # Debian builds ARMCI for two hosts only.
    target_compatible_with = ["//bazel:never"] if FAMILY == "other" else [],
    deps = [
        "//tools/harness:sizes",
        "//tools/harness:timing",
        "@icc_host_mpi//:mpi",
    ],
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
    visibility = ["//benchmarks:users"],
)
