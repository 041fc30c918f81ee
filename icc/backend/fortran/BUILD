load("@icc_host_mpi//:paths.bzl", "USES_GFORTRAN")
load("//bazel:rules.bzl", "icc_library")

# The Fortran entry points that the host would not route through MPI_X. //icc/backend defines MPI_X.
icc_library(
    name = "fortran",
    srcs = [
        "arguments.h",
        "array_sections.cc",
        "collectives.cc",
        "completion.cc",
        "constructors.cc",
        "entry_point.h",
        "lifetime.cc",
        "requests.cc",
    ],
    local_defines = ["ICC_HOST_USES_GFORTRAN"] if USES_GFORTRAN else [],
    visibility = ["//icc/backend:__pkg__"],
    deps = [
        "//icc/backend:has_persistent",
        "//icc/mpi",
        "//icc/runtime:collective_table",
        "@icc_host_mpi//:mpi",
    ],
    alwayslink = True,
)
