load("@icc_host_mpi//:paths.bzl", "FAMILY")

ENVIRONMENT = {
    "FAMILY": FAMILY,
    "MPIEXEC": "$(rootpath @icc_host_mpi//:mpiexec)",
    "WHEEL": "$(rootpath //icc/torch:wheel)",
}

SHARED = [
    "launching.py",
    "//icc/torch:wheel",
    "@icc_host_mpi//:mpiexec",
]

sh_test(
    name = "without_torch_test",
    srcs = ["without_torch_test.py"],
    data = SHARED + [
        "ranks/without_torch.py",
        "//:install",
    ],
    env = ENVIRONMENT | {"INSTALLER": "$(rootpath //:install)"},
    tags = ["cpu:2"],
)

sh_test(
    name = "backend_test",
    size = "large",
    srcs = ["backend_test.py"],
    data = SHARED + glob(["ranks/*.py"]) + ["//examples:train.py"],
    env = ENVIRONMENT,
    tags = [
        "cpu:2",
        "slow",
    ],
)
