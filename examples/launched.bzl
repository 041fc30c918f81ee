"""Examples that launch their own ranks."""

load("//bazel:rules.bzl", "icc_binary")
load("//tests/support:mpi_test.bzl", "mpi_run_test")

_SECONDS = 120

def launched_example(name, ranks, env = {}, rule = icc_binary, **kwargs):
    """A program that `bazel run` starts under the host's mpiexec, and NAME_test, which does too.

    Args:
      name: the target to run. The program alone is NAME_bin.
      ranks: how many to launch.
      env: the environment of each rank.
      rule: what builds it.
      **kwargs: for that rule, such as srcs and deps.
    """
    binary = ":{}_bin".format(name)
    mpiexec = Label("@icc_host_mpi//:mpiexec")
    rule(name = name + "_bin", **kwargs)
    native.sh_binary(
        name = name,
        srcs = [Label("//tests/support:run_ranks.sh")],
        args = [
            str(_SECONDS),
            "$(rootpath {})".format(mpiexec),
            str(ranks),
            "$(rootpath {})".format(binary),
        ],
        data = [binary, mpiexec],
        env = env,
    )
    mpi_run_test(
        name = name + "_test",
        binary = binary,
        env = env,
        ranks = [ranks],
        seconds = _SECONDS,
    )
