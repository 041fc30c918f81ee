"""Holds labels: the build fails, naming the label, if one goes. It builds none of them."""

def _released_labels(ctx):
    for program in ctx.attr.programs:
        if not program[DefaultInfo].files_to_run.executable:
            fail("{} was released for `bazel run`; make it a program again".format(program.label))

released_labels = rule(
    implementation = _released_labels,
    attrs = {
        "others": attr.label_list(doc = "Labels that must exist."),
        "programs": attr.label_list(doc = "Labels that `bazel run` must accept."),
    },
)
