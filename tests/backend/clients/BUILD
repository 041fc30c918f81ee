load("@icc_host_mpi//:paths.bzl", "FAMILY", "IS_STANDARD_ABI")
load("//bazel:rules.bzl", "icc_binary")

package(
    default_testonly = True,
    default_visibility = ["//tests/backend:__pkg__"],
)

BINDINGS = [] if IS_STANDARD_ABI else [
    "mpif_h",
    "mpi",
    "mpi_f08",
]

icc_binary(
    name = "plain",
    srcs = ["client.cc"],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "relinked",
    srcs = [
        "client.cc",
        "//icc/backend:libicc_mpi.so.1",
    ],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "libcounter.so",
    srcs = ["counter.cc"],
    linkshared = True,
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "unusual",
    srcs = ["unusual.cc"],
    copts = ["-O0"],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "profiled",
    srcs = ["profiled.cc"],
    copts = ["-O0"],
    linkopts = ["-ldl"],
    deps = ["@icc_host_mpi//:mpi"],
)

icc_binary(
    name = "libfake_host.so",
    srcs = ["fake_host.cc"],
    linkopts = ["-ldl"],
    linkshared = True,
    deps = ["@icc_host_mpi//:mpi"],
)

# Without interfaces, gfortran objects to one routine taking buffers of different ranks.
[genrule(
    name = "compile_" + binding,
    srcs = ["client.F90"],
    outs = [binding],
    cmd = "$(location @icc_host_mpi//:mpifort) -DBINDING_{} -DHOST_{} -fallow-argument-mismatch -w $< -o $@".format(binding, FAMILY),
    executable = True,
    tools = ["@icc_host_mpi//:mpifort"],
) for binding in BINDINGS]

filegroup(
    name = "clients",
    srcs = BINDINGS + [
        "libcounter.so",
        "libfake_host.so",
        "plain",
        "profiled",
        "relinked",
        "unusual",
    ],
)

exports_files([
    "client.F90",
    "client.cc",
])
