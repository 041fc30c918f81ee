load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "types",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["bridged.h"],
    ),
    # A fused multiply-add would make a complex product depend on the order of its operands.
    copts = ["-ffp-contract=off"],
    visibility = [
        "//icc/backend:__pkg__",
        "//icc/capi:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//icc/base",
        "//icc/mpi",
        "//icc/ops",
        "@icc_host_mpi//:mpi",
    ],
)

# Headers only, so that an optional library that bypasses the bridge fails to link.
icc_library(
    name = "bridged",
    hdrs = [
        "bridged.h",
        "datatype.h",
        "kernels.h",
        "number.h",
        "packed_numbers.h",
        "type_map.h",
    ],
    visibility = [
        "//icc/adjoint:__pkg__",
        "//icc/gmr:__pkg__",
    ],
    deps = [
        "//icc:headers",
        "//icc/base",
        "//icc/ops",
        "@icc_host_mpi//:mpi",
    ],
)
