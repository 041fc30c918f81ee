#!/usr/bin/env python3
"""Tests the timer, the checks and the report on a small program. Nothing depends on a time."""

import contextlib
import io
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, "benchmarks/applications")

import comparison
import report
from collective_times import BadLogs, read_logs
from runs import Application

PROGRAM = str(Path("tests/benchmarks/applications/small_application").absolute())
SCRIPTS = {
    "small": PROGRAM,
    "wrong": f"case $LD_PRELOAD in *libicc_mpi*) {PROGRAM} | tr 2 3;; *) {PROGRAM};; esac",
    "unloaded": f"LD_PRELOAD=${{LD_PRELOAD%:*}} {PROGRAM}",
    "logged": f'ICC_LOG=1 {PROGRAM} 2>>"$BAZELW_CALLER_DIRECTORY/log"',
    "silent": f"{PROGRAM} >/dev/null",
    "failing": "exit 3",
}
CATALOGUE = [
    Application(name, ["sh", "-c", script], {"sum": r"^sum = (\d+)$"})
    for name, script in SCRIPTS.items()
]


class ComparisonTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
        os.environ.setdefault("HOME", os.environ["TEST_TMPDIR"])
        os.environ["BAZELW_CALLER_DIRECTORY"] = str(self.directory)

    def compare(self, flags: str) -> tuple[object, str]:
        fixed = f"--host-family=own --mpiexec={os.environ['MPIEXEC']} --timeout=60"
        text = io.StringIO()
        with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
            try:
                status = comparison.main(CATALOGUE, "own", f"{fixed} {flags}".split())
            except SystemExit as stop:
                status = stop.code
        return status, text.getvalue()

    def test_every_call_is_counted_once(self) -> None:
        status, text = self.compare("--applications small --pairs 2 --json out.json")
        self.assertEqual(status, 0, text)
        self.assertEqual(text.count("| small | 5 |"), 2, text)
        document = json.loads((self.directory / "out.json").read_text())
        self.assertEqual(document["format_version"], 1)
        (result,) = document["results"]
        self.assertEqual(result["answers"]["icc"], {"sum": 12})
        calls = {name: each["calls"] for name, each in result["by_collective"].items()}
        self.assertEqual(calls, {"allreduce": 3, "barrier": 1, "ibcast": 1, "wait": 1})
        self.assertEqual(len(result["wall"]["icc_samples"]), 2)

    def test_the_timer_does_not_keep_calls_from_icc(self) -> None:
        status, text = self.compare("--applications logged --pairs 1")
        self.assertEqual(status, 0, text)
        log = (self.directory / "log").read_text()
        self.assertIn("bcast of 4 bytes", log)
        self.assertNotIn("another library", log)

    def test_failures_and_mistakes_are_explained(self) -> None:
        for flags, (expected, message) in {
            "--applications wrong": (1, "iCC: sum is 13.0, but the host gave 12.0"),
            "--applications unloaded": (1, "over iCC: its calls went to libmpi"),
            "--applications silent": (1, "over the host: it printed no sum"),
            "--applications failing": (1, "it ended with status"),
            "--applications nope": (2, "choose from small"),
            "--pairs 0": (2, "--pairs must be at least 1"),
            "--json missing/out.json": (2, "cannot write"),
            "--host-family=other": (2, "run ./bazelw run --config=openmpi"),
        }.items():
            with self.subTest(flags):
                status, text = self.compare(f"--json out.json {flags}")
                self.assertEqual(status, expected, text)
                self.assertIn(message, text)
                self.assertEqual(list(self.directory.iterdir()), [])

    def test_a_call_lasts_from_the_last_entry_to_the_last_exit(self) -> None:
        heading = "Some MPI\nlibmpi.so\nmembers 0 1\n"
        (self.directory / "0").write_text(
            heading + "bcast 10 57\nbcast 60 61\nwait 0 0\n"
        )
        (self.directory / "1").write_text(
            heading + "bcast 50 55\nbcast 70 90\nwait 95 99\n"
        )
        times = read_logs(self.directory, 2)
        self.assertEqual((times.nanoseconds, times.untimed), ({"bcast": 27}, 1))
        (self.directory / "1").write_text(heading + "bcast 50 55\n")
        self.assertRaises(BadLogs, read_logs, self.directory, 2)

    def test_a_loss_is_called_one(self) -> None:
        loss = report.compare([1, 2, 3], [4, 4, 4])
        self.assertEqual((loss["speedup"], loss["host_spread"]), (0.5, 0.25))
        self.assertEqual(loss["verdict"], "SLOWER")
        self.assertEqual(report.compare([1, 3], [2, 2])["verdict"], "unclear")
        self.assertEqual(report.compare([3, 3], [2, 2])["verdict"], "faster")


if __name__ == "__main__":
    unittest.main()
