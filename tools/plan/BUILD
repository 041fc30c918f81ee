load("//bazel:rules.bzl", "icc_binary")

icc_binary(
    name = "icc-plan",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//:__subpackages__"],
    deps = [
        "//icc/base",
        "//icc/collectives",
        "//icc/groups",
        "//icc/runtime:settings",
        "//icc/schedule",
        "//tools/harness:sizes",
        "//tools/harness:timing",
        "//tools/harness:version",
    ],
)
