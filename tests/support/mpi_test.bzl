"""Tests that run under the host's mpiexec."""

load("@icc_host_mpi//:paths.bzl", "FAMILY")
load("//bazel:rules.bzl", "icc_binary")

# Debian's Open MPI cannot do MPI_Win_create on one rank.
FEWEST_RANKS_WITH_WINDOWS = 2 if FAMILY == "openmpi" else 1

def mpi_run_test(name, binary, ranks, args = [], data = [], seconds = 120, tags = [], **kwargs):
    """Runs a program on each number of ranks, and passes if every rank exits with status 0.

    Args:
      name: a suite of the tests NAME_np1, NAME_np2 and so on.
      binary: the program's label.
      ranks: the numbers of ranks.
      args: the program's arguments.
      data: other files that it needs.
      seconds: how long one run may last.
      tags: for each test.
      **kwargs: for each sh_test, such as env.
    """
    mpiexec = Label("@icc_host_mpi//:mpiexec")
    tests = {"{}_np{}".format(name, count): count for count in ranks}
    for test, count in tests.items():
        native.sh_test(
            name = test,
            srcs = [Label("//tests/support:run_ranks.sh")],
            args = [
                str(seconds),
                "$(rootpath {})".format(mpiexec),
                str(count),
                "$(rootpath {})".format(binary),
            ] + args,
            data = data + [binary, mpiexec],
            tags = tags,
            **kwargs
        )
    native.test_suite(name = name, tests = tests.keys(), tags = tags)

def mpi_test(name, srcs, ranks, deps = [], copts = [], **kwargs):
    """A GoogleTest suite that every rank runs, with MPI already started.

    Args:
      name: as in mpi_run_test. The program is NAME_bin, which mpi_run_test can run in other ways.
      srcs: the sources, without a main function.
      ranks: the numbers of ranks.
      deps: libraries other than GoogleTest, MPI and //tests/support:host.
      copts: more compiler flags.
      **kwargs: for mpi_run_test, such as env.
    """
    icc_binary(
        name = name + "_bin",
        testonly = True,
        srcs = srcs,
        copts = ["-O1"] + copts,
        deps = deps + [Label("//tests/support:host"), Label("//tests/support:mpi_main")],
    )
    mpi_run_test(name = name, binary = ":{}_bin".format(name), ranks = ranks, **kwargs)
