load("//bazel:rules.bzl", "icc_test")

icc_test(
    name = "report_test",
    size = "small",
    srcs = ["report_test.cc"],
    deps = [
        "//tools/harness:report",
        "//tools/harness:sizes",
    ],
)
