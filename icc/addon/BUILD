load("//bazel:rules.bzl", "icc_library")

# What the optional libraries share. Each links a private copy.
icc_library(
    name = "addon",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//icc/adjoint:__pkg__",
        "//icc/gmr:__pkg__",
    ],
    deps = [
        "//icc:headers",
        "//icc/base",
        "//icc/mpi",
        "@icc_host_mpi//:mpi",
    ],
)
