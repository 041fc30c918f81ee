load("@icc_host_mpi//:paths.bzl", "HOST_NAME", "MPICC", "MPIEXEC")
load("//bazel:rules.bzl", "icc_library")

# What the engine, the drop-in and the optional libraries all ask of the host MPI.
icc_library(
    name = "mpi",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "guard.cc",
            "host_check.cc",
            "launcher.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "attachment.h",
            "guard.h",
            "host_check.h",
            "launcher.h",
        ],
    ),
    visibility = [
        "//icc/backend:__subpackages__",
        "//icc/capi:__pkg__",
        "//icc/mpi/types:__pkg__",
        "//icc/runtime:__pkg__",
        "//icc/transport:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//icc/base",
        "@icc_host_mpi//:mpi",
    ],
)

# Whether the program and its launcher belong to the host.
icc_library(
    name = "launch_checks",
    srcs = [
        "host_check.cc",
        "launcher.cc",
    ],
    hdrs = [
        "host_check.h",
        "launcher.h",
    ],
    linkopts = ["-ldl"],
    local_defines = [
        "ICC_HOST_MPICC='\"{}\"'".format(MPICC),
        "ICC_HOST_MPIEXEC='\"{}\"'".format(MPIEXEC),
        "ICC_HOST_NAME='\"{}\"'".format(HOST_NAME),
    ],
    visibility = [
        "//icc/backend:__pkg__",
        "//icc/capi:__pkg__",
        "//icc/runtime:__pkg__",
        "//tools/harness:__pkg__",
    ],
    deps = [
        ":mpi",
        "//icc/base",
    ],
)

# For the optional libraries, whose callers are MPI programs. Each links a private copy.
icc_library(
    name = "guard",
    srcs = ["guard.cc"],
    hdrs = [
        "attachment.h",
        "guard.h",
    ],
    visibility = [
        "//icc/adjoint:__pkg__",
        "//icc/gmr:__pkg__",
    ],
    deps = [
        ":mpi",
        "//icc:headers",
    ],
)
