#!/usr/bin/env python3
"""Profiles programs that count their own calls, and compares the two counts."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

CLIENTS = Path("tests/backend/clients").absolute()
PROFILED = CLIENTS / "profiled"
LIBRARY = Path("icc/backend/libicc_mpi.so.1").resolve()
VERSION_1 = Path("tests/backend/version_1.profile.json")
RUN_RANKS = Path("tests/support/run_ranks.sh").absolute()
MPIEXEC = Path(os.environ["MPIEXEC"]).absolute()
MODES = ({}, {"ICC_DISABLE": "1"}, {"ICC_COMPARE": "1"})


class Profile(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))

    def launch(
        self, *command: str | Path, ranks: int = 3, **settings: str
    ) -> "subprocess.CompletedProcess[str]":
        settings = {"LD_PRELOAD": str(LIBRARY), **settings}
        assignments = [f"{name}={value}" for name, value in settings.items()]
        return subprocess.run(
            [RUN_RANKS, "60", MPIEXEC, str(ranks), "env", *assignments, *command],
            cwd=self.directory,
            capture_output=True,
            text=True,
            check=False,
        )

    def profile(self, *command: str | Path, ranks: int = 3, **settings: str) -> Any:
        """The JSON of a run, which must succeed. What it printed is in self.last."""
        path = self.directory / "Profile.json"
        path.unlink(missing_ok=True)
        self.last = self.launch(
            *command, ranks=ranks, ICC_STATS_FILE=path.name, **settings
        )
        self.assertEqual(self.last.returncode, 0, self.last.stderr)
        return json.loads(path.read_text())

    def expect_own_count(self, profile: Any) -> None:
        made = defaultdict(list)
        for name, length in re.findall(r"made (\w+) (\d+)", self.last.stdout):
            made[name].append(int(length))
        self.assertEqual(set(profile["collectives"]), set(made))
        for name, lengths in made.items():
            row = profile["collectives"][name]
            self.assertEqual(
                (row["calls"], row["bytes"]), (len(lengths), sum(lengths)), name
            )
            bins = Counter(2 ** each.bit_length() for each in lengths)
            self.assertEqual(
                row["lengths"],
                [
                    {"from": end // 2, "to": end - 1, "calls": bins[end]}
                    for end in sorted(bins)
                ],
                name,
            )
            by_whom = [*row["algorithms"].values(), *row["host_reasons"].values()]
            self.assertEqual(sum(by_whom), len(lengths), name)
            times = row["seconds"]
            self.assertTrue(0 < times["least"] <= times["mean"] <= times["most"], name)
            self.assertRegex(self.last.stderr, rf"\nicc:   {name} +{len(lengths)} ")
        self.assertEqual(profile["total"]["calls"], sum(map(len, made.values())))

    def test_counts(self) -> None:
        for program in "every_form", "between_groups", "threads":
            for settings in MODES:
                with self.subTest(program, **settings):
                    self.expect_own_count(self.profile(PROFILED, program, **settings))

    def test_every_form_works_without_a_profile(self) -> None:
        run = self.launch(PROFILED, "every_form")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertNotIn("icc:", run.stderr)

    def test_who_made_each_call(self) -> None:
        rows = self.profile(PROFILED, "every_form")["collectives"]
        self.assertEqual(rows["scan"]["host_reasons"], {})
        self.assertEqual(rows["scan"]["calls_without_check"], 0)
        self.assertEqual(rows["scan"]["plans_built"], 3)
        if os.environ["FAMILY"] == "other":
            self.assertIn("nothing would advance it", *rows["iscan"]["host_reasons"])
        else:
            self.assertEqual(rows["iscan"]["host_reasons"], {})
        self.assertEqual(rows["iscan"]["calls_without_check"], 3)
        self.assertIn("neighbourhood", *rows["neighbor_alltoall"]["host_reasons"])
        total = self.profile(PROFILED, "every_form", ICC_DISABLE="1")["total"]
        self.assertEqual((total["algorithms"], total["plans_built"]), ({}, 0))

    def test_a_late_rank_shows_as_waiting(self) -> None:
        for settings in *MODES, {"ICC_TRANSPORT": "p2p"}:
            with self.subTest(**settings):
                profile = self.profile(PROFILED, "late_rank", **settings)
                rows = profile["collectives"]
                for name in "allreduce", "scatter":
                    waiting = rows[name]["waiting_seconds"]
                    self.assertGreater(waiting["most"], 0.6, name)
                    self.assertLess(waiting["least"], 0.4, name)
                    self.assertNotEqual(waiting["rank_with_most"], 2, name)
                    self.assertLess(rows[name]["transfer_seconds"]["most"], 0.4, name)
                has_waited = rows["bcast"]["waiting_seconds"]["most"] > 0.5
                # A host's own short bcast may wait, as MPICH 5's does here.
                if "ICC_DISABLE" not in settings:
                    self.assertEqual(has_waited, "ICC_COMPARE" in settings)
                self.assertGreater(profile["run_seconds"], 2)
                self.assertAlmostEqual(
                    profile["total"]["share_of_run"],
                    sum(row["seconds"]["mean"] for row in rows.values())
                    / profile["run_seconds"],
                )

    def test_verification_and_time_limits_have_no_arrival_check(self) -> None:
        for settings in {"ICC_VERIFY": "1"}, {"ICC_TIMEOUT": "30"}:
            with self.subTest(**settings):
                total = self.profile(PROFILED, "slow_host", **settings)["total"]
                self.assertEqual(total["calls_without_check"], 180)
                self.assertRegex(self.last.stderr, "unchecked +180")

    def host_turns(self) -> int:
        """The calls that the program saw reach the host, which must be the same on all ranks."""
        turns = re.findall(r"turns (\w+)", self.last.stdout)
        self.assertEqual(turns, [turns[0]] * 3)
        self.assertIn(turns[0].count("h"), range(10, 51))
        return int(turns[0].count("h"))

    def test_a_comparison_finds_a_host_that_sleeps(self) -> None:
        row = self.profile(PROFILED, "slow_host", ICC_COMPARE="1")["total"]
        self.assertEqual(list(row["host_reasons"].values()), [3 * self.host_turns()])
        comparison = row["comparison"]
        self.assertEqual((comparison["calls"], comparison["verdict"]), (180, "saved"))
        self.assertGreaterEqual(comparison["host_seconds"], 60 * 0.05)
        self.assertIn(
            f"iCC saved {comparison['saved_seconds']:.6f} s", self.last.stderr
        )

    def test_communicators_with_one_call_go_to_both_sides(self) -> None:
        self.profile(PROFILED, "one_call_each", ICC_COMPARE="1")
        self.host_turns()

    def test_a_comparison_of_few_calls_claims_nothing(self) -> None:
        profile = self.profile(CLIENTS / "plain", ranks=2, ICC_COMPARE="1")
        self.assertEqual(profile["total"]["comparison"]["verdict"], "too few calls")

    def test_a_comparison_on_one_rank_suspects_the_launcher(self) -> None:
        self.profile(PROFILED, "barrier", ranks=1, ICC_COMPARE="1")
        self.assertRegex(self.last.stderr, r"nothing to compare.*own MPI\n$")

    @unittest.skipUnless((CLIENTS / "mpi").exists(), "the host has no Fortran")
    def test_each_fortran_binding(self) -> None:
        for binding in "mpif_h", "mpi", "mpi_f08":
            for settings in MODES[:2]:
                with self.subTest(binding, **settings):
                    profile = self.profile(CLIENTS / binding, ranks=2, **settings)
                    expected = {"allreduce": 4, "iallreduce": 2, "ibarrier": 16}
                    if "persistent" in self.last.stdout:
                        expected |= {"barrier_init": 2, "barrier_start": 4}
                    for name, calls in expected.items():
                        self.assertEqual(profile["collectives"][name]["calls"], calls)

    def test_a_late_start_covers_rank_0_alone(self) -> None:
        for settings in MODES:
            with self.subTest(**settings):
                profile = self.profile(
                    CLIENTS / "unusual", "late_start", ranks=2, **settings
                )
                self.assertFalse(profile["covers_all_ranks"])
                self.assertEqual(profile["total"]["calls"], 2)
                self.assertIn("rank 0 alone", self.last.stderr)

    def test_an_abort_ends_the_job(self) -> None:
        run = self.launch(PROFILED, "abort_alone", ICC_STATS="1")
        self.assertNotIn(run.returncode, (0, 124), run.stderr)

    def expect_members(self, stored: Any, written: Any) -> None:
        if isinstance(stored, dict):
            for key, value in stored.items():
                if key != "algorithms":
                    self.expect_members(value, written[key])
        elif isinstance(stored, (int, float)):
            self.assertIsInstance(written, (int, float))
        elif isinstance(stored, str):
            self.assertIsInstance(written, str)
        else:
            self.assertEqual(stored, written)

    def test_the_file_has_all_that_version_1_had(self) -> None:
        profile = self.profile(PROFILED, "slow_host", ICC_COMPARE="1")
        self.assertEqual((profile["format"], profile["version"]), ("icc-profile", 1))
        self.expect_members(json.loads(VERSION_1.read_text()), profile)

    def expect_refusal(self, message: str, **settings: str) -> None:
        with self.subTest(**settings):
            run = self.launch(PROFILED, "slow_host", ranks=3, **settings)
            self.assertNotIn(run.returncode, (0, 124))
            self.assertEqual(
                len(re.findall(f"icc: {message}", run.stderr)), 1, run.stderr
            )
            self.assertNotIn("turns", run.stdout)

    def test_a_bad_path_is_refused_at_the_start(self) -> None:
        (self.directory / "file").touch()
        for path, cause in (
            ("absent/out.json", "No such file"),
            (".", "it is a directory"),
            ("file/out.json", "Not a directory"),
        ):
            self.expect_refusal(
                f"ICC_STATS_FILE=.*{cause}.*; name one", ICC_STATS_FILE=path
            )

    def test_a_full_disk_is_reported(self) -> None:
        run = self.launch(PROFILED, "slow_host", ICC_STATS_FILE="/dev/full")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("cannot write /dev/full: No space", run.stderr)

    def test_settings_that_a_comparison_would_break_are_refused(self) -> None:
        for name in "ICC_DISABLE", "ICC_REPRODUCIBLE", "ICC_VERIFY", "ICC_TIMEOUT":
            self.expect_refusal(
                f"ICC_COMPARE cannot be used with {name}",
                ICC_COMPARE="1",
                **{name: "1"},
            )


if __name__ == "__main__":
    unittest.main()
