load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS")
load("//tests/support:mpi_test.bzl", "mpi_run_test")

exports_files(["row_sums.c"])

cc_binary(
    name = "row_sums",
    srcs = ["row_sums.c"],
    copts = WARNINGS + [
        "-std=c99",
        "-pedantic",
    ],
    deps = ["//icc"],
)

mpi_run_test(
    name = "row_sums_test",
    binary = ":row_sums",
    ranks = [
        1,
        3,
    ],
)

mpi_run_test(
    name = "row_sums_on_a_mesh_test",
    binary = ":row_sums",
    env = {"ICC_TOPOLOGY": "mesh:2x3"},
    ranks = [6],
)
