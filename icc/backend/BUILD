load("//bazel:rules.bzl", "icc_binary", "icc_library")

package(default_visibility = ["//visibility:public"])

icc_library(
    name = "backend",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkopts = ["-ldl"],
    deps = [
        "//icc/backend/fortran",
        "//icc/base",
        "//icc/collectives",
        "//icc/mpi",
        "//icc/mpi/types",
        "//icc/runtime",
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
