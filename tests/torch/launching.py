"""Starts ranks, and ends them in time."""

import os
import subprocess
from pathlib import Path

RANKS = Path("tests/torch/ranks").absolute()
SCRATCH = Path(os.environ["TEST_TMPDIR"])
STARTS_ITSELF = os.environ["FAMILY"] == "mpich"

ENVIRONMENT = {
    "HOME": str(SCRATCH),  # Open MPI 5 needs one.
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def start(command, seconds=150, **variables):
    return subprocess.Popen(
        ["timeout", "--kill-after=5", str(seconds), *map(str, command)],
        env=dict(os.environ) | ENVIRONMENT | variables,
        cwd=SCRATCH,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    """Its status and its output."""
    output = process.communicate()[0]
    return process.returncode, output


def mpiexec(ranks):
    return [Path(os.environ["MPIEXEC"]).absolute(), "-n", ranks]
