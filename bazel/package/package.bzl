"""Fills in the files that describe an installation to other build systems."""

load("@icc_host_mpi//:paths.bzl", "DEFINES", "FAMILY", "INCLUDE_DIRECTORIES", "LINK_FLAGS", "MPIEXEC")
load("//bazel:optional.bzl", "OPTIONAL_LIBRARIES")
load("//bazel:version.bzl", "VERSION")

_VALUES = {
    "@HOST_CFLAGS@": " ".join(["-I" + path for path in INCLUDE_DIRECTORIES] + ["-D" + name for name in DEFINES]),
    "@HOST_DEFINES@": ";".join(DEFINES),
    "@HOST_FAMILY@": FAMILY,
    "@HOST_INCLUDE_DIRECTORIES@": ";".join(INCLUDE_DIRECTORIES),
    "@HOST_LINK_FLAGS@": " ".join(LINK_FLAGS),
    "@HOST_MPIEXEC@": MPIEXEC,
    "@MAJOR_VERSION@": VERSION.split(".")[0],
    "@OPTIONAL_LIBRARIES@": " ".join(OPTIONAL_LIBRARIES.keys()),
    "@VERSION@": VERSION,
}

def _expand(ctx, template, name, values = {}):
    output = ctx.actions.declare_file(name)
    ctx.actions.expand_template(template = template, output = output, substitutions = _VALUES | values)
    return output

def _package_files(ctx):
    outputs = []
    for template in ctx.files.templates:
        name = template.basename.removesuffix(".in")
        if "LIBRARY" not in name:
            outputs.append(_expand(ctx, template, name))
            continue
        for library, entry in OPTIONAL_LIBRARIES.items():
            values = {"@DESCRIPTION@": entry.description, "@LIBRARY@": library}
            outputs.append(_expand(ctx, template, name.replace("LIBRARY", library), values))
    return DefaultInfo(files = depset(outputs))

package_files = rule(
    implementation = _package_files,
    attrs = {
        "templates": attr.label_list(
            allow_files = [".in"],
            doc = "Each NAME.in becomes NAME. One with LIBRARY in its name serves each optional library.",
        ),
    },
)
