load("//tests/support:mpi_test.bzl", "mpi_test")

mpi_test(
    name = "types_test",
    srcs = [
        "datatype_test.cc",
        "operator_test.cc",
        "random_type.h",
    ],
    ranks = [1],
    deps = [
        "//icc/mpi",
        "//icc/mpi/types",
    ],
)
