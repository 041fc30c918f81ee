exports_files(["checks.sh"])

HOST = [
    "@icc_host_mpi//:mpiexec",
    "@icc_host_mpi//:mpicc",
]

HOST_ARGUMENTS = ["$(rootpath {})".format(program) for program in HOST]

SHARED = HOST + [
    "checks.sh",
    "//examples:row_sums.c",
    "//tests/support:run_ranks.sh",
]

sh_test(
    name = "install_test",
    size = "small",
    srcs = ["install_test.sh"],
    args = [
        "$(rootpath //:install)",
        "$(rootpath //tests/support:run_ranks.sh)",
    ] + HOST_ARGUMENTS + [
        "$(rootpath //examples:row_sums.c)",
        "$(rootpath first_program.cc)",
    ],
    data = SHARED + [
        "first_program.cc",
        "//:install",
    ],
)

sh_test(
    name = "adjoint_test",
    size = "small",
    srcs = ["adjoint_test.sh"],
    args = ["$(rootpath //:install)"] + HOST_ARGUMENTS,
    data = SHARED + [
        "project/tangent.c",
        "//:install",
    ],
)

sh_test(
    name = "gmr_test",
    size = "small",
    srcs = ["gmr_test.sh"],
    args = ["$(rootpath //:install)"] + HOST_ARGUMENTS,
    data = SHARED + [
        "project/counter.c",
        "//:install",
    ],
)

sh_test(
    name = "one_engine_test",
    srcs = ["one_engine_test.sh"],
    args = ["$(rootpath //:install)"] + HOST_ARGUMENTS,
    data = SHARED + [
        "all_libraries.c",
        "//:install",
    ],
)

sh_test(
    name = "projects_test",
    srcs = ["projects_test.sh"],
    args = ["$(rootpath //:archive)"] + HOST_ARGUMENTS,
    data = SHARED + glob(["project/**"]) + [
        "first_program.cc",
        "//:MODULE.bazel",
        "//:archive",
    ],
)

sh_test(
    name = "icc_run_test",
    size = "small",
    srcs = ["icc_run_test.sh"],
    args = ["$(rootpath //tools:icc-run)"],
    data = [
        "checks.sh",
        "//tools:icc-run",
    ],
)
