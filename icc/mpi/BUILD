load("//bazel:rules.bzl", "icc_library")

# What the engine, the drop-in and the optional libraries all ask of the host MPI.
icc_library(
    name = "mpi",
    srcs = glob(
        ["*.cc"],
        exclude = ["guard.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "attachment.h",
            "guard.h",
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
