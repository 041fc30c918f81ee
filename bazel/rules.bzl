"""C++ rules with iCC's language standard and warnings, whichever workspace builds them."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

# A newer compiler or MPI has new warnings, so only --config=strict makes them errors.
WARNINGS = ["-Wall", "-Wextra", "-Wshadow"] + select({
    Label("//bazel:strict"): ["-Werror"],
    "//conditions:default": [],
})

_COPTS = WARNINGS + ["-std=c++20", "-fvisibility=hidden", "-fvisibility-inlines-hidden"]

def icc_library(name, copts = [], **kwargs):
    cc_library(name = name, copts = _COPTS + copts, linkstatic = True, **kwargs)

def icc_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = _COPTS + copts, **kwargs)

def icc_test(name, copts = [], deps = [], **kwargs):
    """A GoogleTest suite that runs in one process, without MPI."""
    cc_test(
        name = name,
        copts = _COPTS + ["-O1"] + copts,
        linkstatic = True,
        deps = deps + [Label("//bazel:gtest_main")],
        **kwargs
    )
