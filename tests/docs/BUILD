load("@icc_host_mpi//:paths.bzl", "MPICC")

sh_test(
    name = "manual_test",
    size = "small",
    srcs = ["manual_test.py"],
    args = ["$(rootpath //:install)"],
    data = [
        "//:install",
        "//:manual",
    ],
)

# What the README runs with `bazelw run`.
PROGRAMS = [
    "//:install",
    "//benchmarks:compare",
    "//examples:adjoint_heat",
    "//examples:load_balancing",
]

[sh_test(
    name = name,
    srcs = ["readme_test.sh"],
    args = ["{0}=$(rootpath {0})".format(program) for program in PROGRAMS],
    data = PROGRAMS + [
        "//:.ci/run",
        "//:README.md",
        "//examples:mpi_program.c",
        "//examples:summa.cc",
        "//examples:train.py",
    ],
    tags = tags,
    # Its commands are those of Debian's MPICH.
    target_compatible_with = [] if MPICC.endswith("/mpicc.mpich") else ["//bazel:never"],
) for name, tags in [
    ("readme_test", []),
    (
        "readme_with_pytorch_test",
        ["slow"],
    ),
]]
