load("//bazel:install.bzl", "installer")

# ./bazelw run //:install -- PREFIX
installer(
    name = "install",
    files = {
        "//benchmarks:icc-bench": "bin",
        "//icc:iCC_group.h": "include",
        "//icc:iCC_mpi.h": "include",
        "//icc:libicc.so.1": "lib",
    },
    links = {"lib/libicc.so": "libicc.so.1"},
    visibility = ["//tests/install:__pkg__"],
)
