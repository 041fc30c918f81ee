load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//:__subpackages__"])

exports_files(["install.sh"])

config_setting(
    name = "smpi",
    define_values = {"icc_install": "smpi"},
)

config_setting(
    name = "strict",
    define_values = {"icc_warnings": "errors"},
)

# No platform has this value. Bazel's own @platforms//:incompatible would need a download.
constraint_setting(name = "unsuitable_host")

constraint_value(
    name = "never",
    constraint_setting = ":unsuitable_host",
)

platform(
    name = "aarch64",
    constraint_values = [
        "@platforms//cpu:aarch64",
        "@platforms//os:linux",
    ],
)

# Libraries that come from the system's packages.

cc_library(
    name = "gtest",
    testonly = True,
    linkopts = [
        "-lgmock",
        "-lgtest",
        "-pthread",
    ],
)

cc_library(
    name = "gtest_main",
    testonly = True,
    linkopts = ["-lgtest_main"],
    deps = [":gtest"],
)

cc_library(
    name = "benchmark",
    linkopts = [
        "-lbenchmark",
        "-pthread",
    ],
)
