workspace(name = "icc")

load("//bazel:dependencies.bzl", "icc_dependencies")

icc_dependencies()
