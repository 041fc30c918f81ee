"""Makes a program that copies build outputs under a prefix, and an archive of the result."""

def _name_of(file, target):
    """A header keeps its path within the package, which is how programs include it."""
    if target.label.name != "header_files":
        return file.basename
    return file.owner.name

def _installer(ctx):
    steps = [
        "copy '{}/{}' '{}/{}'".format(ctx.workspace_name, file.short_path, directory, _name_of(file, target))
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

# Fixed order, owners and dates make the archive reproducible.
_PACK = """
set -euo pipefail
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
"$1" "$stage/$2" >/dev/null
tar --create --directory="$stage" --sort=name --owner=0 --group=0 --numeric-owner \\
  --mtime='2000-01-01 UTC' "$2" | gzip --no-name >"$3"
"""

def _archive(ctx):
    output = ctx.actions.declare_file(ctx.attr.directory + ".tar.gz")
    ctx.actions.run_shell(
        command = _PACK,
        arguments = [ctx.executable.installer.path, ctx.attr.directory, output.path],
        tools = [ctx.attr.installer[DefaultInfo].files_to_run],
        outputs = [output],
        mnemonic = "Archive",
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([output]))

archive = rule(
    implementation = _archive,
    attrs = {
        "directory": attr.string(mandatory = True, doc = "Names the archive and its top directory."),
        "installer": attr.label(mandatory = True, executable = True, cfg = "target"),
    },
)
