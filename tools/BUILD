load("//bazel:rules.bzl", "icc_binary")

icc_binary(
    name = "icc-run",
    srcs = glob(["run/*"]),
    visibility = ["//visibility:public"],
    deps = ["//tools/harness:version"],
)
