load("//bazel:rules.bzl", "icc_test")

icc_test(
    name = "groups_test",
    size = "small",
    srcs = ["groups_test.cc"],
    deps = ["//icc/groups"],
)
