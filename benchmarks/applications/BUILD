load("@icc_host_mpi//:paths.bzl", "FAMILY")
load("//bazel:rules.bzl", "icc_binary")

package(default_visibility = ["//benchmarks:users"])

icc_binary(
    name = "libtimer.so",
    srcs = [
        "timer/entry_points.cc",
        "timer/log.cc",
        "timer/log.h",
    ],
    linkopts = ["-ldl"],
    linkshared = True,
    deps = [
        "//icc/runtime:collective_table",
        "@icc_host_mpi//:mpi",
    ],
)

# Manual, since a plain build does not install ScaLAPACK.
icc_binary(
    name = "eigensolver",
    srcs = ["inputs/eigensolver.cc"],
    linkopts = ["-l:libscalapack-openmpi.so.2.2"],
    tags = ["manual"],
    deps = ["@icc_host_mpi//:mpi"],
)

# All that a comparison needs but the applications.
filegroup(
    name = "runner",
    srcs = glob(["*.py"]) + [
        ":libtimer.so",
        "//icc/backend:libicc_mpi.so.1",
    ],
)

sh_binary(
    name = "applications",
    srcs = ["main.py"],
    args = [
        "--host-family=" + FAMILY,
        "--mpiexec=$(rootpath @icc_host_mpi//:mpiexec)",
    ],
    data = glob(["inputs/*"]) + [
        ":runner",
        "@icc_host_mpi//:mpiexec",
    ] + ([":eigensolver"] if FAMILY == "openmpi" else []),
    tags = ["manual"],
)
