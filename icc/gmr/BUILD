load("//bazel:optional.bzl", "optional_library")

package(default_visibility = ["//visibility:public"])

PUBLIC_HEADERS = [
    "gmr.h",
    "gmr_region.h",
]

optional_library(
    name = "gmr",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS,
    ),
    hdrs = PUBLIC_HEADERS,
    library = "gmr",
)
