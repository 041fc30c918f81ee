load("//bazel:rules.bzl", "icc_test")

icc_test(
    name = "harness_test",
    size = "small",
    srcs = glob(["*.cc"]),
    deps = [
        "//tools/harness:report",
        "//tools/harness:sizes",
        "//tools/harness:timing",
    ],
)
