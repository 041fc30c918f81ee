load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_library")
load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

icc_library(
    name = "fixture",
    testonly = True,
    hdrs = ["fixture.h"],
    visibility = ["//tests:__subpackages__"],
)

mpi_test(
    name = "interface_test",
    srcs = glob(["*_test.cc"]),
    # These are mostly assertions, which take long to optimise.
    copts = ["-O0"],
    ranks = [
        1,
        2,
        3,
        5,
    ],
    deps = [
        ":fixture",
        "//icc",
    ],
)

mpi_run_test(
    name = "mesh_test",
    binary = ":interface_test_bin",
    env = {"ICC_TOPOLOGY": "mesh:2x3"},
    ranks = [6],
)

mpi_run_test(
    name = "long_vectors_test",
    binary = ":interface_test_bin",
    env = {"ICC_THRESHOLD": "0"},
    ranks = [4],
)

cc_binary(
    name = "old_program",
    testonly = True,
    srcs = [
        "old_program.c",
        "//icc:libicc.so.1",
    ],
    # Unlike -fPIC, -fPIE reaches the library's globals through copy relocations.
    copts = WARNINGS + [
        "-std=c2x",
        "-pedantic",
        "-fPIE",
    ],
    deps = [
        "//icc:headers",
        "@icc_host_mpi//:mpi",
    ],
)

[
    mpi_run_test(
        name = ending + "_test",
        args = [ending],
        binary = ":old_program",
        ranks = [2],
    )
    for ending in [
        "no_closing_call",
        "icc_finalize",
        "mpi_finalize",
        "program_owns_mpi",
    ]
]

sh_test(
    name = "failing_exit_test",
    size = "small",
    srcs = ["failing_exit_test.sh"],
    args = [
        "$(rootpath //tests/support:run_ranks.sh)",
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath :old_program)",
    ],
    data = [
        ":old_program",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
)

sh_test(
    name = "exports_test",
    size = "small",
    srcs = ["exports_test.sh"],
    args = [
        "$(rootpath //icc:libicc.so.1)",
        "$(rootpaths //icc:c_header_files)",
        "$(rootpaths //icc:cpp_header_files)",
    ],
    data = [
        "//icc:c_header_files",
        "//icc:cpp_header_files",
        "//icc:libicc.so.1",
    ],
)
