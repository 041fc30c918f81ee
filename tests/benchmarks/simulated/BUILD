sh_test(
    name = "mesh_test",
    srcs = ["mesh_test.py"],
    data = [
        "sample_v1.csv",
        "sample_v1.json",
        "//:icc_smpi",
        "//:install",
        "//benchmarks:mesh",
    ],
)
