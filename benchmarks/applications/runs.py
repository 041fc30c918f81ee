"""Runs an application once, over the host or the drop-in, and checks its answers."""

import math
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from collective_times import BadLogs, CollectiveTimes, read_logs

# Bazel starts the program in its runfiles.
TIMER = Path("benchmarks/applications/libtimer.so").absolute()
DROP_IN = Path("icc/backend/libicc_mpi.so.1").absolute()
PRELOADS = {"host": [TIMER], "icc": [TIMER, DROP_IN]}

NUMBER = r"([-+]?[\d.]+(?:[eE][-+]?\d+)?)"

# The user's own values win.
DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class FailedRun(Exception):
    pass


@dataclass
class Application:
    name: str
    command: list[str]
    # Each answer's name, and a regular expression that captures it from the output.
    answers: dict[str, str]
    # Relative. Sums may be bracketed differently on the two sides.
    tolerance: float = 1e-7
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Run:
    answers: dict[str, float]
    wall_seconds: float
    collectives: CollectiveTimes


@dataclass
class Launcher:
    mpiexec: Path
    ranks: int
    timeout: int

    def run(self, application: Application, side: str) -> Run:
        with tempfile.TemporaryDirectory(prefix="icc-applications-") as directory:
            start = time.perf_counter()
            output = self._launch(application, side, Path(directory))
            wall_seconds = time.perf_counter() - start
            try:
                times = read_logs(Path(directory), self.ranks)
            except BadLogs as error:
                raise FailedRun(str(error)) from error
        if any((name == DROP_IN.name) != (side == "icc") for name in times.libraries):
            raise FailedRun(f"its calls went to {', '.join(sorted(times.libraries))}")
        return Run(find_answers(application, output), wall_seconds, times)

    def _launch(self, application: Application, side: str, directory: Path) -> str:
        # Links, since the loader splits LD_PRELOAD at any space in a path.
        links = [directory / library.name for library in PRELOADS[side]]
        for link, library in zip(links, PRELOADS[side]):
            link.symlink_to(library)
        done = subprocess.run(
            # Unlike subprocess's time-out, this first lets the launcher stop its ranks.
            ["timeout", "--foreground", "--kill-after=5", str(self.timeout)]
            + [str(self.mpiexec), "-n", str(self.ranks), "env"]
            + [f"LD_PRELOAD={':'.join(map(str, links))}"]
            + [f"ICC_BENCH_TIMER_DIRECTORY={directory}", *application.command],
            cwd=directory,
            env=DEFAULT_ENVIRONMENT | dict(os.environ) | application.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode == 124:
            raise FailedRun(f"it took over {self.timeout} s; raise --timeout")
        if done.returncode != 0:
            last_words = done.stdout[-2000:] + done.stderr[-2000:]
            raise FailedRun(f"it ended with status {done.returncode}:\n{last_words}")
        return done.stdout


def find_answers(application: Application, output: str) -> dict[str, float]:
    answers = {}
    for name, expression in application.answers.items():
        found = re.findall(expression, output, re.MULTILINE)
        if not found:
            raise FailedRun(f"it printed no {name}:\n{output[-2000:]}")
        answers[name] = float(found[-1])
    return answers


def require_same_answers(application: Application, run: Run, reference: Run) -> None:
    for name, expected in reference.answers.items():
        found = run.answers[name]
        if not math.isclose(found, expected, rel_tol=application.tolerance):
            raise FailedRun(f"{name} is {found!r}, but the host gave {expected!r}")
