load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:fortran.bzl", "adjoint_fortran_binary")
load("//bazel:rules.bzl", "WARNINGS")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

cc_binary(
    name = "c",
    testonly = True,
    srcs = [
        "programs.inc",
        "sweeps.c",
    ],
    copts = WARNINGS + [
        "-std=c99",
        "-pedantic",
    ],
    deps = [
        "//icc/adjoint",
        "//tests/support:yielding_host",
    ],
)

mpi_test(
    name = "bottom_test",
    srcs = ["bottom_test.cc"],
    ranks = [2],
    deps = [
        "//icc/adjoint",
        "//tests/adjoint:support",
    ],
)

adjoint_fortran_binary(
    name = "fortran",
    testonly = True,
    src = "sweeps.F90",
    includes = ["programs.F90.inc"],
)

[
    (
        mpi_run_test(
            name = language + "_test",
            binary = language,
            ranks = range(1, 6),
        ),
        mpi_run_test(
            name = language + "_starts_mpi_test",
            args = ["starts-mpi"],
            binary = language,
            ranks = [3],
        ),
    )
    for language in [
        "c",
        "fortran",
    ]
]
