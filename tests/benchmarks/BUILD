# Samples of icc-bench's files, which the documentation links to.
filegroup(
    name = "fixtures",
    srcs = glob(["fixtures/*"]),
    visibility = [
        "//tests/benchmarks/collectives:__pkg__",
        "//tests/release:__pkg__",
    ],
)
