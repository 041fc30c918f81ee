"""Finds the host MPI by asking its compiler wrapper for its flags."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "mpi",
    hdrs = glob(["include*/**/*.h"]),
    defines = ["MPICH_SKIP_MPICXX", "OMPI_SKIP_MPICXX"],
    includes = {includes},
    linkopts = {linkopts},
)

exports_files(["mpiexec"])
"""

def _find_wrapper(ctx):
    named = ctx.os.environ.get("MPICC")
    for candidate in [named] if named else ["mpicc.mpich", "mpicc"]:
        path = ctx.path(candidate) if "/" in candidate else ctx.which(candidate)
        if path and path.exists:
            return path
    fail("icc: cannot find {}. Run ./bazelw, which installs MPICH, or name an MPI with {}".format(
        named or "mpicc",
        "--repo_env=MPICC=/path/to/mpicc",
    ))

def _mpi_repository(ctx):
    wrapper = _find_wrapper(ctx)
    shown = ctx.execute([wrapper, "-show"])
    if shown.return_code != 0:
        fail("icc: '{} -show' failed: {}".format(wrapper, shown.stderr))
    flags = shown.stdout.strip().split(" ")
    includes = []
    for directory in {flag[2:]: None for flag in flags if flag.startswith("-I")}:
        if ctx.path(directory + "/mpi.h").exists:
            includes.append("include{}".format(len(includes)))
            ctx.symlink(directory, includes[-1])
    linkopts = [flag for flag in flags if flag[:2] in ["-L", "-l"] or flag.startswith("-Wl,")]
    launcher = wrapper.dirname.get_child(wrapper.basename.replace("mpicc", "mpiexec"))
    ctx.file("mpiexec", '#!/bin/sh\nexec "{}" "$@"\n'.format(launcher))
    ctx.file("BUILD", _BUILD.format(includes = includes, linkopts = linkopts))
    ctx.file("paths.bzl", 'MPICC = "{}"\nMPIEXEC = "{}"\n'.format(wrapper, launcher))

mpi_repository = repository_rule(
    implementation = _mpi_repository,
    environ = ["MPICC"],
    configure = True,
    local = True,
)
