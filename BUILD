load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:install.bzl", "archive", "installer")
load("//bazel:optional.bzl", "OPTIONAL_LIBRARIES", "optional_files", "optional_links")
load("//bazel:simgrid.bzl", "simgrid_archive")
load("//bazel:version.bzl", "VERSION")

package(default_visibility = ["//visibility:public"])

exports_files([
    ".ci/run",
    "MODULE.bazel",
    "README.md",
])

filegroup(
    name = "manual",
    srcs = glob(["docs/**"]) + ["README.md"],
    visibility = ["//tests/docs:__pkg__"],
)

# What a Bazel project depends on: the library, the optional ones, and the drop-in.

alias(
    name = "icc",
    actual = "//icc",
)

[
    alias(
        name = "icc_" + library,
        actual = entry.package,
    )
    for library, entry in OPTIONAL_LIBRARIES.items()
]

alias(
    name = "wheel",
    actual = "//icc/torch:wheel",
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
    files = {
        "//benchmarks/simulated:installed": "libexec/icc-mesh",
        "//tools/plan:icc-plan": "bin",
    } | select({
        "//bazel:smpi": {":icc_smpi": "lib"},
        "//conditions:default": {
            "//bazel/package:cmake": "lib/cmake/icc",
            "//bazel/package:pkg_config": "lib/pkgconfig",
            "//benchmarks/collectives:icc-bench": "bin",
            "//icc:c_header_files": "include",
            "//icc:cpp_header_files": "include/icc/cpp",
            "//icc:icc.h": "include/icc",
            "//icc:libicc.so.1": "lib",
            "//icc/backend:libicc_mpi.so.1": "lib",
            "//icc/torch:dist_info": "lib/python/icc_torch-{}.dist-info".format(VERSION),
            "//icc/torch:package": "lib/python/icc_torch",
            "//tools:icc-run": "bin",
            "//tools/tune:icc-tune": "bin",
        } | optional_files(),
    }),
    links = {
        "bin/icc-mesh": "../libexec/icc-mesh/mesh.py",
        "libexec/icc-mesh/icc-plan": "../../bin/icc-plan",
    } | select({
        "//bazel:smpi": {},
        "//conditions:default": {
            "lib/libicc.so": "libicc.so.1",
            "lib/libicc_mpi.so": "libicc_mpi.so.1",
        } | optional_links(),
    }),
)

archive(
    name = "archive",
    directory = "icc-" + VERSION,
    installer = ":install",
)
