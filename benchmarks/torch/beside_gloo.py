#!/usr/bin/env python3
"""Times iCC beside Gloo through torch.distributed: single calls, a DDP step and a token."""

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile

# Bazel starts the program in its runfiles.
SCRIPT = "benchmarks/torch/ranks.py"
SIZES = [64 << shift for shift in range(0, 21, 4)]

# The user's own values win.
DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("use a number from 1")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="//benchmarks:torch", description=__doc__)
    parser.add_argument("--wheel", help=argparse.SUPPRESS)
    parser.add_argument("--mpiexec", help=argparse.SUPPRESS)
    parser.add_argument("--ranks", type=positive, default=2, help="default: 2")
    parser.add_argument("--rounds", type=positive, default=7, help="default: 7")
    parser.add_argument(
        "--sizes",
        type=positive,
        nargs="+",
        default=SIZES,
        help="bytes in the whole vector (default: six from 64 B to 64 MiB)",
    )
    flags = parser.parse_args()
    python = os.environ.get("TORCH_PYTHON")
    if not python:
        parser.error("use ./bazelw, or set TORCH_PYTHON to a Python that has PyTorch")
    ranks = str(flags.ranks)
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--nproc-per-node",
        ranks,
    ]
    launcher = (
        [flags.mpiexec, "-n", ranks, python] if flags.mpiexec else [python, *torchrun]
    )
    with tempfile.TemporaryDirectory() as packages:
        zipfile.ZipFile(flags.wheel).extractall(packages)
        done = subprocess.run(
            [*launcher, SCRIPT, str(flags.rounds), *map(str, flags.sizes)],
            env=DEFAULT_ENVIRONMENT | dict(os.environ) | {"PYTHONPATH": packages},
            check=False,
        )
    sys.exit(done.returncode)


if __name__ == "__main__":
    main()
