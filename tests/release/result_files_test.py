#!/usr/bin/env python3
"""The result files that a released icc-bench wrote must still open whole."""

import os
import subprocess
import unittest
from pathlib import Path

SUMMARISE = Path("benchmarks/collectives/summarise").resolve()
FIXTURES = Path("tests/benchmarks/fixtures").resolve()
HOME = Path(os.environ["TEST_TMPDIR"])


class Version1(unittest.TestCase):
    def test_summarise_shows_every_cell(self) -> None:
        for name in "results_v1.json", "results_v1.csv":
            with self.subTest(name):
                tables = subprocess.check_output(
                    [SUMMARISE, FIXTURES / name, f"{name}.svg"],
                    env=os.environ
                    | {
                        "HOME": str(HOME),
                        "BAZELW_CALLER_DIRECTORY": str(HOME),
                        "BUILD_WORKING_DIRECTORY": str(HOME / "workspace"),
                    },
                    text=True,
                )
                self.assertIn("| bcast | 1 KiB | 1.54 | 1.89 | 0.81x |", tables)
                self.assertIn("| allreduce | 1 KiB | 4.48 | 3.11 | 1.44x |", tables)
                self.assertIn("1.08x. Worst cell: 0.81x (bcast, 1 KiB)", tables)
                self.assertIn("MPICH 4.0.2", (HOME / f"{name}.svg").read_text())


if __name__ == "__main__":
    unittest.main()
