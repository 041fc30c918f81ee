load("@icc_host_mpi//:paths.bzl", "FAMILY", "MPICC")

PROGRAMS = [
    "//:install",
    "@icc_host_mpi//:mpiexec",
    "@icc_host_mpi//:mpicc",
]

# Debian builds ARMCI for its own two MPIs.
HAS_ARMCI = FAMILY != "other" and MPICC.rpartition("/")[0].removeprefix("/usr") == "/bin"

sh_test(
    name = "armci_test",
    srcs = ["armci_test.sh"],
    args = ["$(rootpath {})".format(program) for program in PROGRAMS] + [FAMILY],
    data = PROGRAMS + glob(["*.c"]) + [
        "client.h",
        "//tests/install:checks.sh",
        "//tests/support:run_ranks.sh",
        "//tests/support:yielding_host.cc",
    ],
    target_compatible_with = [] if HAS_ARMCI else ["//bazel:never"],
)
