load("//bazel:rules.bzl", "icc_library", "icc_test")

icc_library(
    name = "reference",
    hdrs = ["reference.h"],
    visibility = ["//benchmarks/kernels:__pkg__"],
    deps = [
        "//icc:headers",
        "//icc/ops",
    ],
)

icc_test(
    name = "ops_test",
    size = "small",
    srcs = [
        "builtin_test.cc",
        "exact_sum_test.cc",
        "float16_test.cc",
        "user_test.cc",
    ],
    # 64-byte vectors without AVX-512 draw a note about the ABI of functions that never leave the file.
    copts = ["-Wno-psabi"],
    deps = [
        ":reference",
        "//icc:headers",
        "//icc/ops",
        "//icc/ops:vector_kernels",
    ],
)

sh_test(
    name = "aarch64_test",
    srcs = ["aarch64_test.sh"],
    data = glob([
        "*.cc",
        "*.h",
    ]) + [
        "//icc:c_header_files",
        "//icc:cpp_header_files",
        "//icc/base:sources",
        "//icc/ops:portable_sources",
    ],
    tags = ["slow"],
)

sh_test(
    name = "machine_code_test",
    size = "small",
    srcs = ["machine_code_test.sh"],
    args = [
        "$(rootpaths //icc/ops:avx2)",
        "$(rootpaths //icc/ops:avx512)",
    ],
    data = [
        "//icc/ops:avx2",
        "//icc/ops:avx512",
    ],
)
