load("//bazel:rules.bzl", "icc_library")

# The Fortran entry points that the host would not route through MPI_X. //icc/backend defines MPI_X.
icc_library(
    name = "fortran",
    srcs = [
        "collectives.cc",
        "completion.cc",
        "constructors.cc",
        "entry_point.h",
        "lifetime.cc",
        "requests.cc",
    ],
    visibility = ["//icc/backend:__pkg__"],
    deps = [
        "//icc/backend:has_persistent",
        "//icc/mpi",
        "//icc/runtime:collective_table",
        "@icc_host_mpi//:mpi",
    ],
    alwayslink = True,
)
