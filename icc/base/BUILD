load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "base",
    hdrs = glob(["*.h"]),
    visibility = ["//icc:__subpackages__"],
)
