load("//bazel:rules.bzl", "icc_library", "icc_test")

icc_library(
    name = "scenario",
    testonly = True,
    srcs = ["scenario.cc"],
    hdrs = ["scenario.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//icc/collectives",
        "//icc/schedule:checker",
    ],
)

icc_test(
    name = "choice_test",
    srcs = ["selection/choice_test.cc"],
    deps = [":scenario"],
)

icc_test(
    name = "axes_test",
    srcs = ["selection/axes_test.cc"],
    deps = [":scenario"],
)

icc_test(
    name = "nodes_test",
    srcs = ["selection/nodes_test.cc"],
    deps = [":scenario"],
)

icc_test(
    name = "levels_test",
    srcs = ["selection/levels_test.cc"],
    deps = [":scenario"],
)

icc_test(
    name = "proof_test",
    srcs = ["algorithms/proof_test.cc"],
    shard_count = 2,
    deps = [":scenario"],
)

sh_test(
    name = "every_size_proof_test",
    srcs = [":proof_test"],
    args = ["--gtest_filter=*/ManyRanks.*:*/Grids.*:*SixSides*"],
    env = {"EVERY_SIZE": "1"},
    tags = ["slow"],
)
