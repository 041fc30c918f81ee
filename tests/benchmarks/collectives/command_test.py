#!/usr/bin/env python3
"""Runs the benchmarks as a user does, on tiny sizes. Nothing here depends on a time."""

import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BENCH = Path("benchmarks/icc-bench").resolve()
MEMORY = Path("benchmarks/memory").resolve()
FAULTY = Path("tests/benchmarks/collectives/faulty_bench").resolve()
FIXTURES = Path("tests/benchmarks/fixtures").resolve()
MPIEXEC = Path(os.environ["MPIEXEC"]).resolve()
RUN_RANKS = Path("tests/support/run_ranks.sh").resolve()

DEFAULT = (
    "bcast reduce allreduce allgather reduce_scatter_block gather scatter alltoall"
)
ON_REQUEST = "barrier allgatherv reduce_scatter gatherv scatterv alltoallv scan exscan"
ONE_CELL = "--collectives allreduce --sizes 64"

Run = subprocess.CompletedProcess[str]


def fields(value: Any, path: str = "") -> set[tuple[str, type]]:
    """The path and type of every leaf of a JSON document."""
    if isinstance(value, dict):
        return {leaf for key in value for leaf in fields(value[key], f"{path}/{key}")}
    if isinstance(value, list):
        return {leaf for item in value for leaf in fields(item, f"{path}[]")}
    return {(path, type(value))}


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))

    def launch(self, program: Path, flags: str, **environment: str) -> Run:
        return subprocess.run(
            ["timeout", "--kill-after=5", "100", program, *flags.split()],
            cwd=self.directory,
            env={"HOME": os.environ["TEST_TMPDIR"]} | dict(os.environ) | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def under_mpiexec(self, flags: str) -> Run:
        return self.launch(RUN_RANKS, f"90 {MPIEXEC} 2 {BENCH} {flags}")

    def succeeded(self, run: Run) -> str:
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def report(self, flags: str) -> Any:
        self.succeeded(self.launch(BENCH, f"{flags} --json out.json"))
        return json.loads((self.directory / "out.json").read_text())

    def assert_refused(self, run: Run, message: str) -> None:
        self.assertEqual(run.returncode, 2, run.stderr)
        self.assertEqual(run.stderr.count(message), 1, run.stderr)
        self.assertNotIn("speed-up", run.stdout)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_a_copy_prints_the_default_collectives(self) -> None:
        copy = Path(shutil.copy(BENCH, self.directory))
        table = self.succeeded(self.launch(copy, "--sizes 1k"))
        rows = re.findall(
            r"^ +\d/8 +(\w+) +1 KiB +\S.* [\d.]+ ±\S+ +[\d.]+ ±\S+ +[\d.]+x ±\S+ *$",
            table,
            re.MULTILINE,
        )
        self.assertEqual(rows, DEFAULT.split())
        self.assertRegex(table, r"Host MPI: +\S.*\nCPU: +\S.*\nRanks: +2\n")
        self.assertRegex(
            table, r"Geometric mean speed-up: [\d.]+x ±\S+ *\nWorst cell: [\d.]+x ±"
        )

    def test_every_collective_on_a_mesh_with_uneven_blocks(self) -> None:
        report = self.report("--mesh 1x3 --collectives all --sizes 200")
        self.assertEqual(
            (report["setup"]["ranks"], report["setup"]["topology"]), (3, "mesh:1x3")
        )
        names = [result["collective"] for result in report["results"]]
        self.assertEqual(names, DEFAULT.split() + ON_REQUEST.split())

    def table_of(self, names: str) -> Run:
        return self.launch(BENCH, f"--collectives {names} --sizes 8k")

    def assert_rows(self, run: Run, names: str, baseline: str) -> None:
        table = self.succeeded(run)
        rows = re.findall(r"^ +\d/\d +(\w+) +8 KiB +[a-z]", table, re.MULTILINE)
        self.assertEqual(rows, names.split(","), table)
        self.assertEqual(re.findall(r"(\w+) \(us\)", table), [baseline, "iCC"])

    def test_nonblocking_calls_are_set_against_the_host(self) -> None:
        names = "ibcast,iallreduce"
        self.assert_rows(self.table_of(names), names, "host")

    def test_persistent_calls_need_a_host_that_has_them(self) -> None:
        names = "bcast_init,allreduce_init"
        run = self.table_of(names)
        host = self.launch(MPIEXEC, "--version").stdout
        if re.search(r"\((OpenRTE|Open MPI)\) [1-4]\.|Version: +3\.", host):
            self.assert_refused(run, "lacks MPI 4's persistent collectives")
        else:
            self.assert_rows(run, names, "host")

    def test_other_baselines_are_not_called_the_host(self) -> None:
        names = "cpp_bcast,cpp_allreduce,exact_sum"
        run = self.table_of(names)
        self.assert_rows(run, names, "base")
        self.assertIn("the base of cpp_bcast is iCC's C call", run.stdout)
        self.assertIn("the base of exact_sum is a plain loop", run.stdout)

    def test_an_exact_sum_that_is_off_in_the_last_place_fails_the_run(self) -> None:
        run = self.launch(FAULTY, "--collectives exact_sum --sizes 64")
        self.assertEqual(run.returncode, 1)
        self.assertIn("wrong result from iCC's exact_sum of 64 B", run.stderr)

    def test_more_ranks_than_cores_shortens_the_run(self) -> None:
        # Open MPI would otherwise spread its ranks over cores that they were not given.
        unbound = {"OMPI_MCA_hwloc_base_binding_policy": "none"}
        core = min(os.sched_getaffinity(0))
        run = self.launch(
            Path("taskset"), f"-c {core} {BENCH} --collectives bcast", **unbound
        )
        self.assertIn("more ranks than cores", self.succeeded(run))
        self.assertRegex(run.stdout, r"4/4 +bcast +256 KiB")

    def test_rows_name_the_forced_algorithm(self) -> None:
        report = self.report(f"{ONE_CELL} --algorithm allreduce:bucket")
        self.assertEqual(report["setup"]["forced_algorithm"], "allreduce:bucket")
        self.assertEqual(report["results"][0]["algorithm"], "bucket")

    def test_runs_under_the_users_mpiexec(self) -> None:
        self.assertEqual(self.succeeded(self.under_mpiexec(ONE_CELL)).count("1/1"), 1)

    def test_a_wrong_result_fails_the_run(self) -> None:
        run = self.launch(FAULTY, f"{ONE_CELL} --json out.json")
        self.assertEqual(run.returncode, 1)
        message = "wrong result from iCC's allreduce of 64 B: on rank 1, element 6 is"
        self.assertEqual(run.stderr.count(message), 1, run.stderr)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_files_keep_every_field_of_version_1(self) -> None:
        report = self.report("--collectives bcast,scan --sizes 64 --csv out.csv")
        sample = json.loads((FIXTURES / "results_v1.json").read_text())
        self.assertEqual(fields(sample) - fields(report), set())
        self.assertEqual((report["format"], report["format_version"]), ("icc-bench", 1))

        rows = read_csv(self.directory / "out.csv")
        columns = list(read_csv(FIXTURES / "results_v1.csv")[0])
        self.assertEqual(list(rows[0])[: len(columns)], columns)
        speedups = []
        for row, result in zip(rows, report["results"], strict=True):
            self.assertEqual(row["format_version"], "1")
            self.assertEqual(
                {key: type(result[key])(row[key]) for key in result}, result
            )
            speedups.append(result["host_seconds"] / result["icc_seconds"])
            self.assertAlmostEqual(result["speedup"], speedups[-1])
        summary = report["summary"]
        mean = statistics.geometric_mean(speedups)
        self.assertAlmostEqual(summary["geometric_mean_speedup"], mean)
        self.assertAlmostEqual(summary["worst"]["speedup"], min(speedups))

    def test_paths_are_relative_to_where_bazel_was_run(self) -> None:
        home = self.directory / "home"
        home.mkdir()
        run = self.launch(
            BENCH, f"{ONE_CELL} --csv out.csv", BUILD_WORKING_DIRECTORY=str(home)
        )
        self.succeeded(run)
        self.assertEqual(sorted(self.directory.rglob("*")), [home, home / "out.csv"])

    def test_paths_are_relative_to_where_bazelw_was_called(self) -> None:
        home = self.directory / "home"
        home.mkdir()
        run = self.launch(
            BENCH,
            f"{ONE_CELL} --csv out.csv",
            BAZELW_CALLER_DIRECTORY=str(home),
            BUILD_WORKING_DIRECTORY=str(self.directory),
        )
        self.succeeded(run)
        self.assertEqual(sorted(self.directory.rglob("*")), [home, home / "out.csv"])

    def test_patterns_are_summarised_by_group(self) -> None:
        report = self.report("--collectives bcast --patterns all --sizes 200")
        self.assertEqual(report["format_version"], 2)
        groups = ["repeated", "changing", "datatypes", "communicators", "short"]
        self.assertEqual(list(report["groups"]), groups)
        for group, summary in report["groups"].items():
            speedups = [r["speedup"] for r in report["results"] if r["group"] == group]
            mean = statistics.geometric_mean(speedups)
            self.assertAlmostEqual(summary["geometric_mean_speedup"], mean)
            self.assertEqual(summary["worst"]["speedup"], min(speedups))
        for result in report["results"]:
            self.assertEqual(result["over_repeated"] > 0, result["group"] == "changing")

    def test_patterns_reach_the_drop_in(self) -> None:
        run = self.launch(BENCH, "--patterns new_scatterv --sizes 64", ICC_STATS="1")
        self.assertRegex(self.succeeded(run), r"1/1 +new_scatterv")
        self.assertRegex(run.stderr, r"scatterv +[1-9]")

    def test_a_wrong_result_of_a_pattern_fails_the_run(self) -> None:
        run = self.launch(FAULTY, "--patterns new_gatherv --sizes 2k --json out.json")
        self.assertEqual(run.returncode, 1)
        self.assertIn("iCC's new_gatherv of 2 KiB is wrong on rank 0", run.stderr)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_help_lists_flags_and_collectives(self) -> None:
        text = self.succeeded(self.launch(BENCH, "--help"))
        for part in ["--ranks N", "--mesh RxC", "--json FILE", DEFAULT, ON_REQUEST]:
            self.assertIn(part, text)

    def test_mistakes_are_explained_once(self) -> None:
        for flags, message in {
            "--rank 2": "The flags are --help --ranks",
            "--ranks 0": "--ranks takes a whole number from 1 up",
            "--mesh 2x": "such as mesh:4x8",
            "--mesh 2x2 --ranks 3": "mesh:2x2 has 4 ranks but --ranks is 3",
            "--collectives bcast,nope": "'nope' is not a collective; choose from bcast, reduce",
            "--patterns nope": "'nope' is not a pattern",
            "--patterns maxloc --sizes 2G": "a pattern's size is at most 1 GiB",
            "--sizes 4q": "such as 64, 4k or 1MiB",
            "--sizes 12": "a multiple of 8 from 8 to 8 GiB",
            "--sizes 9G": "a multiple of 8 from 8 to 8 GiB",
            "--sizes 8 --collectives gather": "need a size of at least 16 B",
            "--sizes 64 --algorithm nope": "ICC_ALGORITHM",
            "--sizes 64 --topology nope": "ICC_TOPOLOGY",
            "--json out.json --csv missing/out.csv": "cannot write 'missing/out.csv'",
            "--json .": "cannot write '.'",
            "--json out --csv ./out": "name the same file",
            "--mpiexec ./missing": "cannot run './missing'",
        }.items():
            with self.subTest(flags):
                self.assert_refused(self.launch(BENCH, flags), message)

    def test_mistakes_under_mpiexec_are_explained_once(self) -> None:
        self.assert_refused(self.under_mpiexec("--sizes 4q"), "is not a size")
        self.assert_refused(self.under_mpiexec("--ranks 3"), "the launcher started 2")

    def test_a_launcher_that_makes_no_world_is_refused(self) -> None:
        launcher = self.directory.with_suffix(".sh")
        launcher.write_text('#!/bin/sh\nshift 2\nexec "$@"\n')
        launcher.chmod(0o755)
        run = self.launch(BENCH, f"--mpiexec {launcher}")
        self.assert_refused(run, "the launcher does not belong to")

    def test_a_task_of_srun_launches_no_ranks(self) -> None:
        flags = f"--mpiexec /absent {ONE_CELL}"
        task = {"SLURM_PROCID": "0", "SLURM_STEP_ID": "0", "ENVIRONMENT": "BATCH"}
        for slurm in task, {"SLURM_PROCID": "0"}:
            self.assertIn(
                "allreduce", self.succeeded(self.launch(BENCH, flags, **slurm))
            )
        run = self.launch(BENCH, flags, **task, SLURM_STEP_NUM_TASKS="2")
        self.assert_refused(run, "srun --mpi=pmi2")

    def test_a_batch_script_or_salloc_is_no_task(self) -> None:
        for slurm in {"ENVIRONMENT": "BATCH"}, {"SLURM_STEP_ID": "4294967290"}:
            run = self.launch(BENCH, "--mpiexec /absent", SLURM_PROCID="0", **slurm)
            self.assert_refused(run, "cannot run '/absent'")

    def test_an_interactive_shell_of_srun_is_no_task(self) -> None:
        shell = {"SLURM_PROCID": "0", "SLURM_STEP_ID": "0", "SLURM_PTY_PORT": "1"}
        run = subprocess.run(
            [BENCH, "--mpiexec", "/absent"],
            stdin=os.openpty()[1],
            env=dict(os.environ) | shell,
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )
        self.assert_refused(run, "cannot run '/absent'")

    def test_long_collectives_need_little_memory(self) -> None:
        table = self.succeeded(self.launch(MEMORY, "--ranks 2"))
        extra = dict(re.findall(r"^(\w+) +64 MiB .* (-?[\d.]+)$", table, re.MULTILINE))
        self.assertEqual(list(extra), ["bcast", "reduce", "allreduce"], table)
        self.assertLessEqual(max(map(float, extra.values())), 4, table)


if __name__ == "__main__":
    unittest.main()
