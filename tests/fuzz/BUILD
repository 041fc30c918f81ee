load("//bazel:rules.bzl", "icc_library")

# .ci/fuzz builds and runs the fuzzers, with clang. These targets keep them compiling.
[icc_library(
    name = name + "_fuzzer",
    testonly = True,
    srcs = [name + "_fuzzer.cc"],
    deps = [":properties"],
) for name in [
    "algorithm",
    "placement",
    "settings",
    "tuning",
]]

icc_library(
    name = "properties",
    testonly = True,
    srcs = ["properties.cc"],
    hdrs = ["properties.h"],
    deps = [
        "//icc/base",
        "//icc/collectives",
        "//icc/runtime:settings",
    ],
)
