load("@icc_host_mpi//:paths.bzl", "FAMILY")

# Only MPICH can start under torchrun.
LAUNCHER = [] if FAMILY == "mpich" else ["--mpiexec=$(rootpath @icc_host_mpi//:mpiexec)"]

sh_binary(
    name = "torch",
    srcs = ["beside_gloo.py"],
    args = ["--wheel=$(rootpath //icc/torch:wheel)"] + LAUNCHER,
    data = [
        "ranks.py",
        "workloads.py",
        "//icc/torch:wheel",
        "@icc_host_mpi//:mpiexec",
    ],
    visibility = ["//benchmarks:users"],
)
