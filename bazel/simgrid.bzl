"""Makes a static archive of a library and all that it uses, for SimGrid's MPI.

Only the libraries that see mpi.h are compiled again. The others lend the objects that they have.
"""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")

_SimulatedInfo = provider(
    "A library as it is under SimGrid.",
    fields = {
        "headers": "Its compilation context.",
        "objects": "A depset of its position-independent objects, and its dependencies'.",
        "sees_mpi": "Whether it depends on MPI.",
    },
)

_SHARED_ATTRIBUTES = {
    "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    "_simgrid": attr.label(default = "@icc_simgrid//:mpi"),
}

def _existing_objects(target):
    return depset([
        file
        for linker_input in target[CcInfo].linking_context.linker_inputs.to_list()
        for library in linker_input.libraries
        for file in library.pic_objects
    ])

def _compile_again(ctx, dependencies):
    toolchain = find_cpp_toolchain(ctx)
    library = ctx.rule

    # All ranks live in one process, where they would share GCC's "unique" symbols. The objects
    # that are not compiled again are safe because their symbols are hidden.
    private_statics = [] if toolchain.compiler == "clang" else ["-fno-gnu-unique"]
    return cc_common.compile(
        name = ctx.label.name + ".smpi",
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        srcs = [file for file in library.files.srcs if file.extension != "h"],
        private_hdrs = [file for file in library.files.srcs if file.extension == "h"],
        public_hdrs = library.files.hdrs,
        defines = library.attr.defines,
        # A cc_library removes the shell's quotes itself.
        local_defines = [define.replace("'", "") for define in library.attr.local_defines],
        user_compile_flags = library.attr.copts + private_statics,
        compilation_contexts = [dependency.headers for dependency in dependencies],
        disallow_nopic_outputs = True,
    )

def _simulated(target, ctx):
    if target.label == ctx.attr._host_mpi.label:
        # Without SimGrid the archive is skipped, but this aspect still runs.
        simgrid = ctx.attr._simgrid[CcInfo] if CcInfo in ctx.attr._simgrid else CcInfo()
        headers = simgrid.compilation_context
        return [_SimulatedInfo(headers = headers, objects = depset(), sees_mpi = True)]
    dependencies = [dependency[_SimulatedInfo] for dependency in ctx.rule.attr.deps]
    if not any([dependency.sees_mpi for dependency in dependencies]):
        headers = target[CcInfo].compilation_context
        return [_SimulatedInfo(headers = headers, objects = _existing_objects(target), sees_mpi = False)]
    headers, outputs = _compile_again(ctx, dependencies)
    objects = depset(outputs.pic_objects, transitive = [dependency.objects for dependency in dependencies])
    return [_SimulatedInfo(headers = headers, objects = objects, sees_mpi = True)]

_simulated_aspect = aspect(
    implementation = _simulated,
    attr_aspects = ["deps"],
    attrs = _SHARED_ATTRIBUTES | {"_host_mpi": attr.label(default = "@icc_host_mpi//:mpi")},
    fragments = ["cpp"],
    toolchains = use_cpp_toolchain(),
)

def _simgrid_archive(ctx):
    toolchain = find_cpp_toolchain(ctx)
    objects = ctx.attr.library[_SimulatedInfo].objects

    # "q" keeps objects of different folders that have the same name.
    arguments = ctx.actions.args().add("qcsD").add(ctx.outputs.out).add_all(objects)
    ctx.actions.run(
        executable = toolchain.ar_executable,
        arguments = [arguments],
        inputs = depset(transitive = [objects, toolchain.all_files]),
        outputs = [ctx.outputs.out],
        mnemonic = "SimGridArchive",
    )

simgrid_archive = rule(
    implementation = _simgrid_archive,
    attrs = _SHARED_ATTRIBUTES | {
        "library": attr.label(mandatory = True, aspects = [_simulated_aspect], providers = [CcInfo]),
        "out": attr.output(mandatory = True),
    },
    toolchains = use_cpp_toolchain(),
)
