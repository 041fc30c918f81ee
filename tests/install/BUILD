sh_test(
    name = "install_test",
    size = "small",
    srcs = ["install_test.sh"],
    args = [
        "$(rootpath //:install)",
        "$(rootpath //tests/support:run_ranks.sh)",
        "$(rootpath @icc_host_mpi//:mpiexec)",
        "$(rootpath //examples:row_sums.c)",
    ],
    data = [
        "//:install",
        "//examples:row_sums.c",
        "//tests/support:run_ranks.sh",
        "@icc_host_mpi//:mpiexec",
    ],
)
