load("//bazel:rules.bzl", "icc_library")

package(default_visibility = ["//tests/ops:__pkg__"])

icc_library(
    name = "ops",
    srcs = [
        "builtin.cc",
        "copy.cc",
        "exact_sum.cc",
        "kernels_portable.cc",
        "logical.cc",
        "operand_memory.cc",
        "repack.cc",
        "user.cc",
    ],
    hdrs = [
        "builtin.h",
        "copy.h",
        "exact_sum.h",
        "logical.h",
        "names.h",
        "operand_memory.h",
        "reduction.h",
        "repack.h",
        "user.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        ":vector_kernels",
        "//icc/base",
    ] + select({
        "@platforms//cpu:x86_64": [
            ":avx2",
            ":avx512",
        ],
        "//conditions:default": [],
    }),
)

filegroup(
    name = "portable_sources",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["kernels_avx*"],
    ),
)

icc_library(
    name = "vector_kernels",
    hdrs = [
        "builtin.h",
        "half_formats.h",
        "kernel_table.h",
        "reduction.h",
        "vector.h",
        "vector_kernels.h",
    ],
)

icc_library(
    name = "avx2",
    srcs = ["kernels_avx2.cc"],
    copts = [
        "-mavx2",
        "-mf16c",
    ],
    target_compatible_with = ["@platforms//cpu:x86_64"],
    deps = [":vector_kernels"],
)

icc_library(
    name = "avx512",
    srcs = ["kernels_avx512.cc"],
    copts = [
        "-mavx512f",
        "-mavx512bw",
        "-mavx512dq",
        "-mavx512vl",
        "-mf16c",
    ],
    target_compatible_with = ["@platforms//cpu:x86_64"],
    deps = [":vector_kernels"],
)
