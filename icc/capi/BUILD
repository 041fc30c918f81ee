load("//bazel:rules.bzl", "icc_library")

exports_files(["libicc.lds"])

icc_library(
    name = "capi",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//icc:__pkg__"],
    deps = [
        "//icc:headers",
        "//icc/base",
        "//icc/groups",
        "//icc/mpi",
        "//icc/mpi:launch_checks",
        "//icc/mpi/types",
        "//icc/ops",
        "//icc/runtime",
        "//icc/transport",
        "@icc_host_mpi//:mpi",
    ],
    alwayslink = True,
)
