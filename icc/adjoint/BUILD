load("@icc_host_mpi//:paths.bzl", "IS_STANDARD_ABI")
load("//bazel:optional.bzl", "optional_library")

package(default_visibility = ["//visibility:public"])

optional_library(
    name = "adjoint",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["ampi/**"] + (["fortran/**"] if IS_STANDARD_ABI else []),
    ),
    hdrs = glob(["ampi/**/*.h"]),
    library = "ampi",
)
