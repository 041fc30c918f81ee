load("@icc_simgrid//:found.bzl", "HAS_SIMGRID")
load("@rules_cc//cc:defs.bzl", "cc_import")
load("//bazel:rules.bzl", "icc_binary", "icc_library")

icc_library(
    name = "timer",
    srcs = ["timer.cc"],
    deps = ["@icc_simgrid//:mpi"],
    alwayslink = True,
)

cc_import(
    name = "drop_in",
    static_library = "//:smpi/libicc_mpi.a",
    alwayslink = True,
)

# A program for SimGrid is a shared object, which it loads once for each rank.

icc_binary(
    name = "host_timer.so",
    linkshared = True,
    deps = [":timer"],
)

icc_binary(
    name = "icc_timer.so",
    linkopts = ["-Wl,-z,defs"],
    linkshared = True,
    deps = [
        ":drop_in",
        ":timer",
    ],
)

PYTHON = glob(["*.py"])

TIMERS = [
    ":host_timer.so",
    ":icc_timer.so",
]

# Without its timers, the installed icc-mesh says how to get them.
filegroup(
    name = "installed",
    srcs = PYTHON + (TIMERS if HAS_SIMGRID else []),
    visibility = ["//:__pkg__"],
)

sh_binary(
    name = "mesh",
    srcs = ["mesh.py"],
    data = PYTHON + TIMERS + [
        "//tools/plan:icc-plan",
        "@icc_simgrid//:smpirun",
    ],
    visibility = ["//benchmarks:users"],
)
