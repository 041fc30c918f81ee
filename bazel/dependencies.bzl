"""The repositories that iCC needs. A project that depends on iCC calls this too."""

load(":mpi.bzl", "mpi_repository")

def icc_dependencies(name = "icc_host_mpi"):
    """Declares the host MPI, unless the workspace has done so already.

    Args:
      name: the repository's name, which iCC's targets refer to.
    """
    if not native.existing_rule(name):
        mpi_repository(name = name)
