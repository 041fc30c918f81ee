load("//bazel:rules.bzl", "icc_library")

icc_library(
    name = "ops",
    hdrs = ["reduction.h"],
    visibility = ["//:__subpackages__"],
)
