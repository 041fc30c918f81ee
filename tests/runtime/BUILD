load("//bazel:rules.bzl", "icc_library", "icc_test")
load("//tests/support:mpi_test.bzl", "mpi_test")

package(default_visibility = ["//tests:__subpackages__"])

icc_library(
    name = "reference",
    testonly = True,
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    deps = [
        "//icc/runtime",
        "//tests/collectives:scenario",
    ],
)

icc_library(
    name = "allocations",
    testonly = True,
    srcs = ["allocations.cc"],
    hdrs = ["allocations.h"],
    alwayslink = True,
)

mpi_test(
    name = "algorithms_test",
    srcs = ["algorithms_test.cc"],
    ranks = [
        1,
        2,
        3,
        4,
        6,
        7,
    ],
    deps = [":reference"],
)

mpi_test(
    name = "communicator_test",
    srcs = ["communicator_test.cc"],
    ranks = [
        2,
        3,
    ],
    deps = [
        ":allocations",
        ":reference",
    ],
)

icc_test(
    name = "settings_test",
    srcs = ["settings/settings_test.cc"],
    data = ["fixtures/version_1.tuning"],
    deps = ["//icc/runtime:settings"],
)

icc_test(
    name = "placement_file_test",
    srcs = ["settings/placement_file_test.cc"],
    deps = ["//icc/runtime:settings"],
)

mpi_test(
    name = "axes_test",
    srcs = ["axes_test.cc"],
    ranks = [8],
    deps = [":reference"],
)

mpi_test(
    name = "huge_test",
    srcs = ["huge_test.cc"],
    ranks = [2],
    tags = ["slow"],
    deps = [":reference"],
)

mpi_test(
    name = "trouble_test",
    srcs = ["trouble_test.cc"],
    ranks = [4],
    deps = [
        ":allocations",
        ":reference",
    ],
)
