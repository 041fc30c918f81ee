load("//bazel:rules.bzl", "icc_binary")

icc_binary(
    name = "kernels",
    srcs = ["kernels.cc"],
    visibility = ["//benchmarks:users"],
    deps = [
        "//bazel:benchmark",
        "//icc/ops",
        "//tests/ops:reference",
        "//tools/harness:sizes",
        "//tools/harness:timing",
        "@icc_host_mpi//:mpi",
    ],
)

icc_binary(
    name = "exact_and_half",
    srcs = ["exact_and_half.cc"],
    deps = [
        "//bazel:benchmark",
        "//icc:headers",
        "//icc/ops",
    ],
)
