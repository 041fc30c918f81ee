load("//bazel:rules.bzl", "icc_binary")

icc_binary(
    name = "adjoint",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//benchmarks:users"],
    deps = [
        "//icc/adjoint",
        "//tools/harness:alternate",
        "//tools/harness:launch",
        "//tools/harness:report",
        "//tools/harness:sizes",
        "//tools/harness:turn",
    ],
)
