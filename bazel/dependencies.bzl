"""The repositories that iCC needs. A project that depends on iCC calls this too."""

load(":mpi.bzl", "mpi_repository", "simgrid_repository")

def icc_dependencies(name = "icc_host_mpi"):
    """Declares the host MPI and SimGrid's, unless the workspace has done so already.

    Args:
      name: the name of the host's repository, which iCC's targets refer to.
    """
    if not native.existing_rule(name):
        mpi_repository(name = name)
    if not native.existing_rule("icc_simgrid"):
        simgrid_repository(name = "icc_simgrid")
