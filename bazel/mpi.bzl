"""Finds the host MPI, and SimGrid's, by asking their compiler wrappers for their flags.

The host's repository holds the library `mpi`, the scripts `mpiexec`, `mpicc` and `mpifort`, and
`paths.bzl`. SimGrid's holds the library `mpi` and the script `smpirun`.
"""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "mpi",
    hdrs = glob(["include/**"], allow_empty = True),
    defines = {defines},
    includes = ["include"],
    linkopts = {linkopts},
)

exports_files(["mpicc", "mpiexec", "mpifort"])
"""

_PATHS = """
# "mpich", "openmpi" or "other".
FAMILY = {family}
MPICC = {mpicc}
MPIEXEC = {mpiexec}

# Such as "MPICH 4.0.2".
HOST_NAME = {name}
IS_STANDARD_ABI = {is_standard_abi}
USES_GFORTRAN = {uses_gfortran}

# What a C compiler needs to use this MPI outside Bazel.
DEFINES = {defines}
INCLUDE_DIRECTORIES = {include_directories}
LINK_FLAGS = {link_flags}
"""

_PROBE = """
#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif
"""

# Leave out MPI's retired C++ bindings, which need a library of their own.
_DEFINES = ["MPICH_SKIP_MPICXX", "OMPI_SKIP_MPICXX"]

_CURE = "Run ./bazelw, which installs MPICH, or name an MPI with --repo_env=MPICC=/path/to/mpicc"

def _find_program(ctx, name):
    path = ctx.path(name) if "/" in name else ctx.which(name)
    return path if path and path.exists else None

def _find_wrapper(ctx):
    named = ctx.os.environ.get("MPICC")
    for candidate in [named] if named else ["mpicc.mpich", "mpicc"]:
        path = _find_program(ctx, candidate)
        if path:
            return path
    fail("icc: cannot find {}. {}".format(named or "mpicc", _CURE))

def _sibling(wrapper, names):
    """The first of these programs that lies beside the wrapper, with its suffix if it has one."""
    suffix = wrapper.basename.partition("mpicc")[2].removesuffix("_abi")
    paths = [wrapper.dirname.get_child(name + suffix) for name in names]
    return ([path for path in paths if path.exists] + paths)[0]

def _words(text):
    return [word.replace('"', "") for word in text.replace("\n", " ").split(" ") if word]

def _output(ctx, command):
    result = ctx.execute(command)
    if result.return_code != 0:
        fail("icc: '{}' failed: {}{}".format(" ".join(command), result.stderr, _CURE))
    return result.stdout

def _values(flags, option):
    return {flag[len(option):]: None for flag in flags if flag.startswith(option)}.keys()

def _run_paths(flags):
    """Not every wrapper gives them, and without them another MPI of the same soname may load."""
    return [
        "-Wl,-rpath," + directory
        for directory in _values(flags, "-L")
        if directory not in ["/lib", "/lib64", "/usr/lib", "/usr/lib64"] and
           not (directory.startswith("/usr/lib/") and "-linux-" in directory.split("/")[-1])
    ]

def _defines(flags):
    """Those that choose an interface, such as MPI_ABI, and not how the MPI itself was compiled."""
    return [name for name in _values(flags, "-D") if "MPI" in name and name not in _DEFINES] + _DEFINES

def _preprocess(ctx, flags, options):
    """What the C preprocessor prints for MPI's headers, given the wrapper's flags."""
    ctx.file("probe.c", _PROBE)
    used = ["-I" + path for path in _include_directories(flags)] + ["-D" + name for name in _defines(flags)]
    return _output(ctx, [ctx.os.environ.get("CC", "gcc"), "probe.c"] + used + options)

def _include_directories(flags):
    return [directory.rstrip("/") for directory in _values(flags, "-I")]

def _link_headers(ctx, flags):
    """Links only what MPI's headers include: other packages may share their directory."""
    for header in _words(_preprocess(ctx, flags, ["-MM"])):
        homes = [directory for directory in _include_directories(flags) if header.startswith(directory + "/")]
        link = "include" + header[len(homes[0]):] if homes else None
        if link and not ctx.path(link).exists:
            ctx.symlink(header, link)

def _macros(ctx, flags):
    definitions = [_words(line) for line in _preprocess(ctx, flags, ["-E", "-dM"]).splitlines()]
    return {words[1]: " ".join(words[2:]) for words in definitions}

def _family(macros):
    if "OPEN_MPI" in macros:
        return "openmpi"
    return "mpich" if "MPICH_VERSION" in macros else "other"

def _host_name(ctx, wrapper, macros):
    if "OPEN_MPI" in macros:
        return "Open MPI " + ".".join([macros["OMPI_{}_VERSION".format(part)] for part in ["MAJOR", "MINOR", "RELEASE"]])
    if "MPICH_VERSION" in macros:
        # MVAPICH's header calls it MPICH.
        program = _sibling(wrapper, ["mpichversion"])
        is_mvapich = program.exists and ctx.execute([program]).stdout.startswith("MVAPICH")
        return ("MVAPICH " if is_mvapich else "MPICH ") + macros["MPICH_VERSION"]
    form = "the standard ABI of MPI {}.{}" if "MPI_ABI_VERSION" in macros else "a library of MPI {}.{}"
    return form.format(macros["MPI_VERSION"], macros["MPI_SUBVERSION"])

def _script(ctx, name, program, settings = [], flags = []):
    ctx.file(name, "#!/bin/sh\n{}\n".format(
        " ".join(settings + ["exec", "'{}'".format(program), '"$@"'] + flags),
    ))

def _compiler_script(ctx, name, wrapper, variable, fallback, prefer_bundled = False):
    """A wrapper may name a compiler that is not on the PATH, as conda-forge's do."""
    shown = _words(ctx.execute([wrapper, "-show"]).stdout)

    # Open MPI 5's wrappers need a home directory, and Bazel's actions have none.
    settings = ['HOME="${HOME:-/}"']
    flags = _run_paths(shown)
    if shown and not _find_program(ctx, shown[0]):
        compiler = wrapper.dirname.get_child(shown[0].split("/")[-1])
        if prefer_bundled and compiler.exists:
            # Its own C library may be older than the one that iCC is built against.
            flags.append("-Wl,--allow-shlib-undefined")
        else:
            compiler = fallback
        settings += ["{}_{}='{}'".format(family, variable, compiler) for family in ["MPICH", "OMPI"]]
    _script(ctx, name, wrapper, settings, flags)

def _mpi_repository(ctx):
    wrapper = _find_wrapper(ctx)
    launcher = _sibling(wrapper, ["mpiexec", "mpirun"])
    flags = _words(_output(ctx, [str(wrapper), "-show"]))
    macros = _macros(ctx, flags)
    _link_headers(ctx, flags)
    link_flags = _run_paths(flags) + [
        flag
        for flag in flags
        if flag[:2] in ["-L", "-l"] or flag.startswith("-Wl,") or flag == "-pthread"
    ]

    _script(ctx, "mpiexec", launcher)
    _compiler_script(ctx, "mpicc", wrapper, "CC", "gcc")

    # Fortran's module files suit only some versions of a compiler.
    fortran_wrapper = _sibling(wrapper, ["mpifort", "mpif90"])
    _compiler_script(ctx, "mpifort", fortran_wrapper, "FC", "gfortran", prefer_bundled = True)
    ctx.file("BUILD", _BUILD.format(defines = _defines(flags), linkopts = link_flags))
    ctx.file("paths.bzl", _PATHS.format(
        family = repr(_family(macros)),
        name = repr(_host_name(ctx, wrapper, macros)),
        is_standard_abi = _family(macros) == "other" and "MPI_ABI_VERSION" in macros,
        uses_gfortran = "gfortran" in ctx.execute([fortran_wrapper, "-show"]).stdout.partition(" ")[0],
        mpicc = repr(str(wrapper)),
        mpiexec = repr(str(launcher)),
        defines = _defines(flags),
        include_directories = _include_directories(flags),
        link_flags = link_flags,
    ))

mpi_repository = repository_rule(
    implementation = _mpi_repository,
    environ = ["CC", "MPICC"],
    configure = True,
    local = True,
)

_SIMGRID_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "mpi",
    hdrs = glob(["include/**"], allow_empty = True),
    includes = ["include", "include/smpi"],
    linkopts = {linkopts},
    target_compatible_with = {constraints},
)

# No platform has this value. Bazel names it when a target is incompatible.
constraint_setting(name = "simgrid")

constraint_value(name = "install_libsimgrid-dev", constraint_setting = ":simgrid")

exports_files(["smpirun"])
"""

def _simgrid_repository(ctx):
    # Look again once Debian's package comes or goes.
    ctx.watch("/usr/bin/smpicc")
    wrapper = _find_program(ctx, ctx.os.environ.get("SMPICC", "smpicc"))
    ctx.file("found.bzl", "HAS_SIMGRID = {}\n".format(bool(wrapper)))
    if not wrapper:
        # Wildcards then pass over whatever needs SimGrid.
        ctx.file("BUILD", _SIMGRID_BUILD.format(linkopts = [], constraints = [":install_libsimgrid-dev"]))
        ctx.file("smpirun")
        return
    flags = _words(_output(ctx, [str(wrapper), "-show"]))
    _link_headers(ctx, flags)
    _script(ctx, "smpirun", wrapper.dirname.get_child("smpirun"))
    link_flags = _run_paths(flags) + [flag for flag in flags if flag[:2] in ["-L", "-l"]]
    ctx.file("BUILD", _SIMGRID_BUILD.format(linkopts = link_flags, constraints = []))

simgrid_repository = repository_rule(
    implementation = _simgrid_repository,
    environ = ["CC", "SMPICC"],
    configure = True,
    local = True,
)
