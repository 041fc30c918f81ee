"""Makes a program that copies build outputs under a prefix."""

def _installer(ctx):
    steps = [
        "copy '{}/{}' '{}/{}'".format(ctx.workspace_name, file.short_path, directory, file.basename)
        for target, directory in ctx.attr.files.items()
        for file in target.files.to_list()
    ]
    steps += ["link '{}' '{}'".format(target, path) for path, target in ctx.attr.links.items()]
    program = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.expand_template(
        template = ctx.file._template,
        output = program,
        substitutions = {"# STEPS": "\n".join(steps)},
        is_executable = True,
    )
    return DefaultInfo(executable = program, runfiles = ctx.runfiles(ctx.files.files))

installer = rule(
    implementation = _installer,
    executable = True,
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "Each target, and the directory under the prefix that its files go to.",
        ),
        "links": attr.string_dict(
            doc = "Each symbolic link's path under the prefix, and what it points at.",
        ),
        "_template": attr.label(default = "//bazel:install.sh", allow_single_file = True),
    },
)
