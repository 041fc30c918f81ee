load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:install.bzl", "archive", "installer")
load("//bazel:simgrid.bzl", "simgrid_archive")
load("//bazel:version.bzl", "VERSION")

package(default_visibility = ["//visibility:public"])

# What a Bazel project depends on: the library, and the drop-in.

alias(
    name = "icc",
    actual = "//icc",
)

cc_library(
    name = "icc_mpi",
    srcs = ["//icc/backend:libicc_mpi.so.1"],
    deps = ["@icc_host_mpi//:mpi"],
)

# The drop-in for programs that run under SimGrid.
simgrid_archive(
    name = "icc_smpi",
    out = "smpi/libicc_mpi.a",
    library = "//icc/backend",
)

# ./bazelw run //:install -- PREFIX
installer(
    name = "install",
    files = select({
        "//bazel:smpi": {":icc_smpi": "lib"},
        "//conditions:default": {
            "//bazel/package:cmake": "lib/cmake/icc",
            "//bazel/package:pkg_config": "lib/pkgconfig",
            "//benchmarks:icc-bench": "bin",
            "//icc:c_header_files": "include",
            "//icc:cpp_header_files": "include/icc/cpp",
            "//icc:icc.h": "include/icc",
            "//icc:libicc.so.1": "lib",
            "//icc/backend:libicc_mpi.so.1": "lib",
            "//tools:icc-run": "bin",
            "//tools/plan:icc-plan": "bin",
            "//tools/tune:icc-tune": "bin",
        },
    }),
    links = select({
        "//bazel:smpi": {},
        "//conditions:default": {
            "lib/libicc.so": "libicc.so.1",
            "lib/libicc_mpi.so": "libicc_mpi.so.1",
        },
    }),
)

archive(
    name = "archive",
    directory = "icc-" + VERSION,
    installer = ":install",
)
