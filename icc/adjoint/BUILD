load("//bazel:optional.bzl", "optional_library")

package(default_visibility = ["//visibility:public"])

optional_library(
    name = "adjoint",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["ampi/**"],
    ),
    hdrs = glob(["ampi/**/*.h"]),
    library = "ampi",
)
