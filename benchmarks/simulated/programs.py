"""Finds the programs that the benchmark runs, in an installation or in Bazel's runfiles."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

_GET_SIMGRID = "install SimGrid (on Debian, the package libsimgrid-dev)"


class Missing(Exception):
    pass


@dataclass(frozen=True)
class Programs:
    plan: Path
    timers: Path
    smpirun: Path | None

    def require_simulator(self) -> None:
        if not (self.timers / "icc_timer.so").exists():
            raise Missing(
                f"iCC was installed without SimGrid; {_GET_SIMGRID}, "
                "and then run ./bazelw run //:install -- PREFIX again"
            )
        if self.smpirun is None:
            raise Missing(f"smpirun is not on the PATH; {_GET_SIMGRID}")


def find_programs() -> Programs:
    here = Path(__file__).resolve().parent
    if (here / "icc-plan").exists():
        smpirun = shutil.which("smpirun")
        return Programs(
            here / "icc-plan", here, Path(smpirun).absolute() if smpirun else None
        )
    beside = Path(sys.argv[0] + ".runfiles")
    runfiles = (
        beside if beside.is_dir() else Path(os.environ["RUNFILES_DIR"])
    ).absolute()
    return Programs(
        runfiles / "icc/tools/plan/icc-plan",
        runfiles / "icc/benchmarks/simulated",
        runfiles / "icc_simgrid/smpirun",
    )
