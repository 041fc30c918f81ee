load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:fortran.bzl", "adjoint_fortran_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_binary")
load("//tests/support:mpi_test.bzl", "mpi_run_test")
load(":launched.bzl", "launched_example")

package(default_visibility = [
    "//tests/docs:__pkg__",
    "//tests/release:__pkg__",
])

exports_files([
    "mpi_program.c",
    "row_sums.c",
    "summa.cc",
    "train.py",
])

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

icc_binary(
    name = "summa",
    srcs = ["summa.cc"],
    deps = ["//icc"],
)

[
    mpi_run_test(
        name = "summa_{}x{}_test".format(rows, columns),
        binary = ":summa",
        env = {"ICC_TOPOLOGY": "mesh:{}x{}".format(rows, columns)},
        ranks = [rows * columns],
    )
    for rows, columns in [
        (1, 1),
        (3, 1),
        (2, 3),
    ]
]

icc_binary(
    name = "conjugate_gradients",
    srcs = ["conjugate_gradients.cc"],
    copts = ["-ffp-contract=off"],
    deps = ["//icc"],
)

sh_test(
    name = "same_residual_test",
    srcs = ["same_residual_test.sh"],
    args = [
        "$(rootpath //tests/support:run_ranks.sh)",
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :conjugate_gradients)",
    ],
    data = [
        ":conjugate_gradients",
        "//tests/install:checks.sh",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
)

icc_binary(
    name = "gradient_averaging",
    srcs = ["gradient_averaging.cc"],
    deps = ["//icc"],
)

mpi_run_test(
    name = "gradient_averaging_test",
    binary = ":gradient_averaging",
    ranks = [
        1,
        3,
    ],
)

icc_binary(
    name = "stencil",
    srcs = ["stencil.cc"],
    copts = ["-ffp-contract=off"],
    deps = ["//icc"],
)

mpi_run_test(
    name = "stencil_test",
    binary = ":stencil",
    ranks = [
        1,
        6,
    ],
)

launched_example(
    name = "adjoint_heat",
    srcs = ["adjoint_heat.cc"],
    env = {"ICC_TOPOLOGY": "mesh:2x2"},
    ranks = 4,
    deps = ["//icc/adjoint"],
)

launched_example(
    name = "adjoint_burgers",
    src = "adjoint_burgers.f90",
    ranks = 3,
    rule = adjoint_fortran_binary,
)

launched_example(
    name = "load_balancing",
    srcs = ["load_balancing.cc"],
    ranks = 4,
    deps = ["//icc/gmr"],
)
