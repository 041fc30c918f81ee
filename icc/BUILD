load("//bazel:rules.bzl", "icc_binary", "icc_library")

package(default_visibility = ["//visibility:public"])

C_HEADERS = [
    "iCC_grid.h",
    "iCC_group.h",
    "iCC_message.h",
    "iCC_mpi.h",
    "iCC_request.h",
]

exports_files(["icc.h"])

filegroup(
    name = "c_header_files",
    srcs = C_HEADERS,
)

filegroup(
    name = "cpp_header_files",
    srcs = glob(["cpp/*.h"]),
)

# Lets dependants write #include "iCC_group.h" without seeing the private headers beside it.
icc_library(
    name = "c_headers",
    hdrs = C_HEADERS,
    strip_include_prefix = "/icc",
    visibility = ["//visibility:private"],
)

# Likewise #include <icc/icc.h>.
icc_library(
    name = "headers",
    hdrs = [
        "icc.h",
        ":cpp_header_files",
    ],
    include_prefix = "icc",
    deps = [":c_headers"],
)

icc_library(
    name = "icc",
    deps = [
        ":headers",
        "//icc/backend:for_libicc",
        "//icc/capi",
        "@icc_host_mpi//:mpi",
    ],
)

icc_binary(
    name = "libicc.so.1",
    linkopts = [
        "-Wl,-soname,libicc.so.1",
        "-Wl,--version-script=$(location //icc/capi:libicc.lds)",
        "-Wl,-z,defs",
        # The exit handler, and the callback that MPI holds, must survive dlclose.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        ":icc",
        "//icc/capi:libicc.lds",
    ],
)
