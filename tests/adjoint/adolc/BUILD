load("@rules_cc//cc:defs.bzl", "cc_binary")
load("//bazel:rules.bzl", "WARNINGS", "icc_library")
load("//tests/support:mpi_test.bzl", "FEWEST_RANKS_WITH_WINDOWS", "mpi_run_test", "mpi_test")

# Debian's libadolc-dev.
icc_library(
    name = "system_adolc",
    testonly = True,
    linkopts = ["-ladolc"],
)

mpi_test(
    name = "adolc_test",
    srcs = [
        "adolc_test.cc",
        "drivers.h",
    ],
    ranks = range(FEWEST_RANKS_WITH_WINDOWS, 4),
    deps = [
        ":system_adolc",
        "//icc/adjoint",
    ],
)

mpi_test(
    name = "unattached_test",
    srcs = ["unattached_test.cc"],
    ranks = [2],
    deps = [
        ":system_adolc",
        "//icc/adjoint",
        "//tests/adjoint:support",
    ],
)

[
    (
        cc_binary(
            name = name,
            testonly = True,
            srcs = [name + ".cc"],
            copts = WARNINGS + ["-std=c++11"] + copts,
            deps = ["//icc/adjoint"] + deps,
        ),
        mpi_run_test(
            name = name + "_test",
            binary = name,
            ranks = [3],
        ),
    )
    for name, copts, deps in [
        (
            "unchanged_program",
            [],
            [":system_adolc"],
        ),
        (
            "other_adouble",
            ["-fno-exceptions"],
            [],
        ),
    ]
]
