load("//bazel:rules.bzl", "icc_binary", "icc_library")

package(default_visibility = ["//visibility:public"])

PUBLIC_HEADERS = [
    "iCC_group.h",
    "iCC_mpi.h",
]

exports_files(PUBLIC_HEADERS)

# Lets dependants write #include "iCC_group.h" without seeing the private headers beside it.
icc_library(
    name = "headers",
    hdrs = PUBLIC_HEADERS,
    strip_include_prefix = "/icc",
)

icc_library(
    name = "float16",
    hdrs = ["cpp/float16.h"],
)

icc_library(
    name = "icc",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS,
    ),
    deps = [
        ":headers",
        "//icc/groups",
        "//icc/ops",
        "//icc/runtime",
        "@icc_host_mpi//:mpi",
    ],
    alwayslink = True,
)

icc_binary(
    name = "libicc.so.1",
    linkopts = [
        "-Wl,-soname,libicc.so.1",
        "-Wl,--version-script=$(location libicc.lds)",
        "-Wl,-z,defs",
        # The exit handler, and the callback that MPI holds, must survive dlclose.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        "libicc.lds",
        ":icc",
    ],
)
