"""Fills in the files that describe an installation to other build systems."""

load("@icc_host_mpi//:paths.bzl", "DEFINES", "FAMILY", "INCLUDE_DIRECTORIES", "LINK_FLAGS", "MPIEXEC")
load("//bazel:version.bzl", "VERSION")

_VALUES = {
    "@HOST_CFLAGS@": " ".join(["-I" + path for path in INCLUDE_DIRECTORIES] + ["-D" + name for name in DEFINES]),
    "@HOST_DEFINES@": ";".join(DEFINES),
    "@HOST_FAMILY@": FAMILY,
    "@HOST_INCLUDE_DIRECTORIES@": ";".join(INCLUDE_DIRECTORIES),
    "@HOST_LINK_FLAGS@": " ".join(LINK_FLAGS),
    "@HOST_MPIEXEC@": MPIEXEC,
    "@MAJOR_VERSION@": VERSION.split(".")[0],
    "@VERSION@": VERSION,
}

def _package_files(ctx):
    outputs = []
    for template in ctx.files.templates:
        outputs.append(ctx.actions.declare_file(template.basename.removesuffix(".in")))
        ctx.actions.expand_template(template = template, output = outputs[-1], substitutions = _VALUES)
    return DefaultInfo(files = depset(outputs))

package_files = rule(
    implementation = _package_files,
    attrs = {"templates": attr.label_list(allow_files = [".in"], doc = "Each NAME.in becomes NAME.")},
)
