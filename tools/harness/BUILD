load("@icc_host_mpi//:paths.bzl", "HOST_NAME", "MPICC")
load("//bazel:rules.bzl", "icc_library")
load("//bazel:version.bzl", "VERSION")

package(default_visibility = [
    "//benchmarks:__subpackages__",
    "//tests/tools:__subpackages__",
    "//tools:__subpackages__",
])

icc_library(
    name = "sizes",
    srcs = ["sizes.cc"],
    hdrs = ["sizes.h"],
    deps = [
        "//icc/base",
        "//icc/runtime:settings",
    ],
)

icc_library(
    name = "timing",
    hdrs = ["timing.h"],
)

icc_library(
    name = "version",
    srcs = ["version.cc"],
    hdrs = ["version.h"],
    local_defines = [
        "ICC_HOST_MPI='\"{} ({})\"'".format(HOST_NAME, MPICC),
        "ICC_RELEASE='\"{}\"'".format(VERSION),
    ],
)

# Result records, tables and files. It uses no MPI.
icc_library(
    name = "report",
    srcs = glob(["report/*.cc"]),
    hdrs = glob(["report/*.h"]),
    deps = [":sizes"],
)

# Takes a program from its command line to running on every rank.
icc_library(
    name = "launch",
    srcs = [
        "launch.cc",
        "mpi_job.cc",
        "options.cc",
    ],
    hdrs = [
        "launch.h",
        "mpi_job.h",
        "options.h",
    ],
    deps = [
        ":report",
        ":sizes",
        ":version",
        "//icc",
        "//icc/base",
        "//icc/mpi:launch_checks",
        "//icc/runtime:settings",
        "@icc_host_mpi//:mpi",
    ],
)

icc_library(
    name = "turn",
    hdrs = ["turn.h"],
    deps = [
        ":launch",
        ":timing",
    ],
)

# Times any two operations in turns.
icc_library(
    name = "alternate",
    srcs = ["alternate.cc"],
    hdrs = ["alternate.h"],
    deps = [
        ":report",
        ":timing",
        ":turn",
        "//bazel:benchmark",
    ],
)
