"""The repositories that iCC needs, for a project that uses Bazel's modules."""

load(":mpi.bzl", "mpi_repository", "simgrid_repository")

def _hosts(ctx):
    mpi_repository(name = "icc_host_mpi")
    simgrid_repository(name = "icc_simgrid")
    return ctx.extension_metadata(reproducible = True)

hosts = module_extension(implementation = _hosts)
