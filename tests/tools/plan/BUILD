sh_test(
    name = "plan_test",
    size = "small",
    srcs = ["plan_test.py"],
    data = ["//tools/plan:icc-plan"],
)
