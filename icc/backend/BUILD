load("//bazel:rules.bzl", "icc_binary", "icc_library")

package(default_visibility = ["//visibility:public"])

icc_library(
    name = "has_persistent",
    hdrs = ["has_persistent.h"],
    visibility = ["//icc/backend/fortran:__pkg__"],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_library(
    name = "body",
    srcs = glob(
        [
            "*.cc",
            "requests/*.cc",
        ],
        exclude = [
            "entry_points.cc",
            "for_libicc.cc",
            "request_entry_points.cc",
        ],
    ),
    hdrs = glob(
        [
            "*.h",
            "requests/*.h",
        ],
        exclude = ["has_persistent.h"],
    ),
    linkopts = ["-ldl"],
    visibility = ["//visibility:private"],
    deps = [
        ":has_persistent",
        "//icc/base",
        "//icc/mpi",
        "//icc/mpi:launch_checks",
        "//icc/mpi/types",
        "//icc/runtime",
        "@icc_host_mpi//:mpi",
    ],
)

icc_library(
    name = "for_libicc",
    srcs = ["for_libicc.cc"],
    visibility = ["//icc:__pkg__"],
    deps = [
        ":body",
        "//icc:headers",
    ],
    alwayslink = True,
)

icc_library(
    name = "backend",
    srcs = [
        "entry_points.cc",
        "request_entry_points.cc",
    ],
    deps = [
        ":body",
        "//icc/backend/fortran",
        "//icc/mpi:launch_checks",
        "@icc_host_mpi//:mpi",
    ],
    alwayslink = True,
)

icc_binary(
    name = "libicc_mpi.so.1",
    linkopts = [
        "-Wl,-soname,libicc_mpi.so.1",
        "-Wl,--version-script=$(location libicc_mpi.lds)",
        "-Wl,-z,defs",
        # The callbacks that MPI holds must survive dlclose.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    deps = [
        "libicc_mpi.lds",
        ":backend",
    ],
)
