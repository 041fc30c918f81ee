"""Runs applications over the host MPI and over iCC's drop-in by turns, and compares them."""

import argparse
import json
import os
import re
import shutil
import sys
from pathlib import Path

import report
from runs import Application, FailedRun, Launcher, Run, require_same_answers

COMMAND = "./bazelw run --config=openmpi //benchmarks:applications"


def users_path(text: str) -> Path:
    """`bazel run` starts a program in its runfiles, where no user's relative path makes sense."""
    directory = os.environ.get("BUILD_WORKING_DIRECTORY", ".")
    return Path(os.environ.get("BAZELW_CALLER_DIRECTORY", directory), text)


def parse_flags(
    catalogue: list[Application], family: str, arguments: list[str]
) -> argparse.Namespace:
    known = {application.name: application for application in catalogue}
    parser = argparse.ArgumentParser(prog="applications", description=__doc__)
    parser.add_argument(
        "--applications",
        metavar="A,B,...",
        default=",".join(known),
        help=f"from {', '.join(known)} (default: all)",
    )
    counts = {
        "pairs": (5, "runs of each application on each side"),
        "ranks": (2, "ranks to launch"),
        "timeout": (300, "seconds a run"),
    }
    for name, (default, meaning) in counts.items():
        words = f"{meaning} (default: {default})"
        parser.add_argument(
            f"--{name}", metavar="N", type=int, default=default, help=words
        )
    parser.add_argument(
        "--json", metavar="FILE", type=users_path, help="also write the results"
    )
    # Bazel passes these.
    parser.add_argument("--host-family", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--mpiexec", required=True, type=Path, help=argparse.SUPPRESS)
    flags = parser.parse_args(arguments)

    if flags.host_family != family:
        parser.error(
            f"Debian's applications need iCC built for Open MPI; run {COMMAND}"
        )
    for name in counts:
        if getattr(flags, name) < 1:
            parser.error(f"--{name} must be at least 1")
    names = dict.fromkeys(flags.applications.split(","))
    for name in names:
        if name not in known:
            parser.error(
                f"'{name}' is not an application; choose from {', '.join(known)}"
            )
        if not shutil.which(program := known[name].command[0]):
            parser.error(f"{name} needs {program}, which {COMMAND} installs on Debian")
    flags.applications = [known[name] for name in names]
    if flags.json and not is_writable(flags.json):
        parser.error(f"cannot write '{flags.json}'; name a file in a writable folder")
    return flags


def is_writable(path: Path) -> bool:
    if path.exists():
        return not path.is_dir() and os.access(path, os.W_OK)
    return path.parent.is_dir() and os.access(path.parent, os.W_OK)


def run_pairs(
    launcher: Launcher, application: Application, pairs: int
) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {"host": [], "icc": []}
    side = "host"
    try:
        print(f"{application.name}: the host's answers", file=sys.stderr)
        # It is not timed, since it also brings the program's files into memory.
        reference = launcher.run(application, side)
        for pair in range(pairs):
            print(f"{application.name}: pair {pair + 1} of {pairs}", file=sys.stderr)
            for side in sorted(runs, reverse=pair % 2 == 0):
                runs[side].append(launcher.run(application, side))
                require_same_answers(application, runs[side][-1], reference)
    except FailedRun as error:
        over = "iCC" if side == "icc" else "the host"
        raise FailedRun(f"{application.name} failed over {over}: {error}") from error
    return runs


def describe_setup(flags: argparse.Namespace, host_mpi: str) -> report.Json:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "host_mpi": host_mpi,
        "cpu": cpu[1] if cpu else "unknown",
        "ranks": flags.ranks,
        "oversubscribed": flags.ranks > len(os.sched_getaffinity(0)),
        "pairs": flags.pairs,
        "settings": {
            name: value
            for name, value in sorted(os.environ.items())
            if name.startswith(("ICC_", "OMPI_MCA_"))
        },
    }


def main(catalogue: list[Application], family: str, arguments: list[str]) -> int:
    """Returns the exit status. `family` is the MPI that the applications are linked with."""
    flags = parse_flags(catalogue, family, arguments)
    launcher = Launcher(flags.mpiexec.absolute(), flags.ranks, flags.timeout)
    results = []
    try:
        for application in flags.applications:
            runs = run_pairs(launcher, application, flags.pairs)
            results.append(report.result(application.name, runs["host"], runs["icc"]))
        setup = describe_setup(flags, runs["host"][0].collectives.host_mpi)
        document = report.document(setup, results)
        print(f"{report.text(document)}\n\nEvery run's answers agree with the host's.")
        if flags.json:
            flags.json.write_text(json.dumps(document, indent=2) + "\n")
    except (FailedRun, OSError) as error:
        print(f"applications: {error}", file=sys.stderr)
        return 1
    return 0
