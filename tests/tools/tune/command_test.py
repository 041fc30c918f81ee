#!/usr/bin/env python3
"""Runs icc-tune as a user does. Nothing here depends on a time."""

import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

TUNE = Path("tools/tune/icc-tune").resolve()
PLAN = Path("tools/plan/icc-plan").resolve()
MPIEXEC = Path(os.environ["MPIEXEC"]).resolve()
RUN_RANKS = Path("tests/support/run_ranks.sh").resolve()
ALWAYS = {"version", "reduce_rate", "threshold"}
WITHIN_NODE = {"node_latency", "node_bandwidth"}


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name).resolve()

    def run_command(self, *command: str | Path, status: int = 0, **env: str) -> str:
        run = subprocess.run(
            command,
            check=False,
            cwd=self.directory,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.assertEqual(run.returncode, status, run.stdout)
        return run.stdout

    def keys(self, name: str = "icc.tuning") -> set[str]:
        text = (self.directory / name).read_text()
        return set(re.findall(r"^(\w+) = ", text, re.MULTILINE))

    def test_writes_a_file_that_takes_effect(self) -> None:
        name = "it's tuned"
        output = self.run_command(
            TUNE, "--quick", "--output", name, ICC_TUNING="missing", ICC_ALGORITHM="no"
        )
        self.assertIn("[5/5]", output)
        self.assertIn("latency and bandwidth keep their defaults", output)
        self.assertEqual(self.keys(name), ALWAYS | WITHIN_NODE | {"single_copy"})
        self.assertEqual(os.listdir(self.directory), [name])
        path = str(self.directory / name)
        self.assertEqual(
            shlex.split(output.splitlines()[-1]), ["export", f"ICC_TUNING={path}"]
        )
        call = "--topology nodes:2x2 --collective allreduce --size 1MiB"
        plan = shlex.split(call)
        self.assertNotEqual(
            self.run_command(PLAN, *plan, ICC_TUNING=path),
            self.run_command(PLAN, *plan),
        )

    def test_runs_under_a_launcher_without_shared_memory(self) -> None:
        launcher = (RUN_RANKS, "110", MPIEXEC, "2")
        self.run_command(*launcher, TUNE, "--quick", ICC_TRANSPORT="p2p")
        self.assertEqual(self.keys(), ALWAYS | WITHIN_NODE)

    def test_measures_both_levels(self) -> None:
        output = self.run_command(
            TUNE, "--quick", "--ranks", "3", MPIR_CVAR_NUM_CLIQUES="2"
        )
        if len(os.sched_getaffinity(0)) < 3:
            self.assertIn("more ranks than cores", output)
        if "MPICH" not in output:
            self.skipTest("only MPICH can fake nodes")
        self.assertEqual(
            self.keys(), ALWAYS | WITHIN_NODE | {"single_copy", "latency", "bandwidth"}
        )

    def test_refuses_before_measuring(self) -> None:
        for flags, cause in [
            (["--output", "missing/file"], "cannot write 'missing/file'"),
            (["--ranks", "1"], "start 2 or more"),
            (["--algorithm", "long"], "--output"),
        ]:
            output = self.run_command(TUNE, *flags, status=2)
            self.assertIn(cause, output)
            self.assertNotIn("[1/5]", output)
        self.assertEqual(os.listdir(self.directory), [])


if __name__ == "__main__":
    unittest.main()
