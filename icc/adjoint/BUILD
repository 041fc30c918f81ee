load("//bazel:rules.bzl", "icc_binary", "icc_library")

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "header_files",
    srcs = glob(["ampi/*.h"]),
)

# Lets dependants write #include <ampi/ampi.h>.
icc_library(
    name = "headers",
    hdrs = [":header_files"],
    strip_include_prefix = "/icc/adjoint",
    deps = ["@icc_host_mpi//:mpi"],
)

icc_library(
    name = "body",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:private"],
    deps = [
        ":headers",
        "//icc:headers",
    ],
    alwayslink = True,
)

icc_library(
    name = "adjoint",
    deps = [
        ":body",
        "//icc",
    ],
)

icc_binary(
    name = "libicc_ampi.so.1",
    srcs = ["//icc:libicc.so.1"],
    linkopts = [
        "-Wl,-soname,libicc_ampi.so.1",
        "-Wl,--version-script=$(location libicc_ampi.lds)",
        "-Wl,-z,defs",
        # The exit handler, and the callbacks that MPI holds, must survive dlclose.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        "libicc_ampi.lds",
        ":body",
    ],
)
