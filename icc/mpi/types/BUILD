load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "types",
    srcs = glob(
        ["*.cc"],
        exclude = ["type_constructor.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "bridged.h",
            "type_constructor.h",
            "type_graph.h",
        ],
    ),
    # A fused multiply-add would make a complex product depend on the order of its operands.
    copts = ["-ffp-contract=off"],
    visibility = [
        "//icc/backend:__pkg__",
        "//icc/capi:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":constructors",
        "//icc/base",
        "//icc/mpi",
        "//icc/ops",
        "@icc_host_mpi//:mpi",
    ],
)

# It keeps no state, so an optional library may link a copy.
icc_library(
    name = "constructors",
    srcs = ["type_constructor.cc"],
    hdrs = [
        "type_constructor.h",
        "type_graph.h",
    ],
    visibility = ["//icc/adjoint:__pkg__"],
    deps = ["//icc/mpi"],
)

# Headers only, so that an optional library that bypasses the bridge fails to link.
icc_library(
    name = "bridged",
    hdrs = [
        "bridged.h",
        "datatype.h",
        "kernels.h",
        "number.h",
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
