sh_test(
    name = "plan_test",
    size = "small",
    srcs = ["plan_test.py"],
    data = [
        "sample_v1.json",
        "//tools/plan:icc-plan",
    ],
)
