load("//bazel:rules.bzl", "icc_test")

icc_test(
    name = "checker_test",
    srcs = ["checker/checker_test.cc"],
    deps = ["//tests/collectives:scenario"],
)
