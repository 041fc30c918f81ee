load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_test")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

icc_test(
    name = "tables_test",
    size = "small",
    srcs = ["tables_test.cc"],
    deps = ["//icc/adjoint"],
)

mpi_test(
    name = "registered_test",
    size = "small",
    srcs = ["registered_test.cc"],
    ranks = [2],
    deps = ["//icc/adjoint"],
)

cc_binary(
    name = "fortran_variant",
    testonly = True,
    srcs = ["fortran_variant.c"],
    copts = WARNINGS + [
        "-std=c99",
        "-pedantic",
    ],
    deps = ["//icc/adjoint"],
)

mpi_run_test(
    name = "fortran_variant_test",
    size = "small",
    binary = ":fortran_variant",
    ranks = [
        1,
        2,
    ],
    seconds = 30,
)

sh_test(
    name = "unknown_keys_test",
    size = "small",
    srcs = ["unknown_keys_test.sh"],
    args = [
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :fortran_variant)",
    ],
    data = [
        ":fortran_variant",
        "//tests/install:checks.sh",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
)
