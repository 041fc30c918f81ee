"""Tests that run Debian's MPI programs under icc-run."""

load("@icc_host_mpi//:paths.bzl", "FAMILY", "MPICC")

def client_test(name, script, inputs, families, args = [], tags = []):
    """A test that is skipped unless the host is the MPI that Debian built the client for.

    Args:
      name: the test's name.
      script: runs the client and judges it, with the help of client.sh.
      inputs: files for the client's working directory.
      families: the MPIs that Debian builds the client for.
      args: for the script, after the installer and mpiexec.
      tags: for the test.
    """
    programs = ["//:install", "@icc_host_mpi//:mpiexec"]
    suits_host = FAMILY in families and MPICC.rpartition("/")[0] in ["/bin", "/usr/bin"]
    native.sh_test(
        name = name,
        srcs = [script],
        args = ["$(rootpath {})".format(program) for program in programs] + args,
        data = programs + inputs + ["client.sh", "//tests/install:checks.sh", "//tests/support:run_ranks.sh"],
        tags = tags,
        target_compatible_with = [] if suits_host else ["//bazel:never"],
    )
