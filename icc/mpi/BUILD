load("//bazel:rules.bzl", "icc_library")

# What the engine, the drop-in and the optional libraries all ask of the host MPI.
icc_library(
    name = "mpi",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//icc:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//icc/base",
        "@icc_host_mpi//:mpi",
    ],
)
