load("//tests/support:mpi_test.bzl", "mpi_run_test")

mpi_run_test(
    name = "adjoint_test",
    args = ["--quick"],
    binary = "//benchmarks:adjoint",
    ranks = [2],
    tags = ["cpu:2"],
)
