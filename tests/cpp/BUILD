load("//tests/support:mpi_test.bzl", "mpi_run_test", "mpi_test")

mpi_test(
    name = "cpp_test",
    srcs = glob(["*_test.cc"]) + ["fixture.h"],
    # These are mostly assertions, which take long to optimise.
    copts = ["-O0"],
    ranks = [
        1,
        3,
    ],
    deps = ["//icc"],
)

mpi_run_test(
    name = "mesh_test",
    binary = ":cpp_test_bin",
    env = {"ICC_TOPOLOGY": "mesh:2x2"},
    ranks = [4],
)

mpi_run_test(
    name = "few_tags_test",
    args = ["--gtest_filter=RowsAndColumns.*"],
    binary = ":cpp_test_bin",
    env = {
        "ICC_TAG_LIMIT": "32767",
        "ICC_TOPOLOGY": "mesh:2x2",
    },
    ranks = [4],
)

sh_test(
    name = "misuse_test",
    size = "small",
    srcs = ["misuse_test.sh"],
    args = ["$(rootpath misuse.cc)"],
    data = [
        "misuse.cc",
        "//icc:c_header_files",
        "//icc:cpp_header_files",
        "//icc:icc.h",
        "//tests/install:checks.sh",
    ],
)
