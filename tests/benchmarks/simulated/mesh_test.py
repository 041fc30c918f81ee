#!/usr/bin/python3 -B
"""Runs //benchmarks:mesh on small networks, and with it the drop-in under SimGrid."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path("tests/benchmarks/simulated")
MICROSECOND = 1e-6

# Stands in for smpirun. Only mpich works; ompi is wrong, mvapich2 crashes and impi hangs.
FAULTY_SMPIRUN = """#!/bin/sh
case "$*" in
  *icc_timer*) echo "icc: bcast of 8 bytes on 2 ranks: tree = tree"; echo "cell 1 2e-6 0" ;;
  *:mpich*) echo "cell 1 6e-6 0" ;;
  *:ompi*) echo "cell 1 1e-6 1" ;;
  *:mvapich2*) echo "Segmentation fault"; exit 139 ;;
  *:impi*) sleep 1000 ;;
esac
"""


class MeshTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
        self.environment = os.environ | {"BUILD_WORKING_DIRECTORY": str(self.directory)}

    def run_mesh(self, flags: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["benchmarks/simulated/mesh", "--timeout=100", *flags.split()],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def cells(self, flags: str) -> Any:
        run = self.run_mesh(f"--hosts=mpich --plot=none --json=out.json {flags}")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return json.loads((self.directory / "out.json").read_text())["cells"]

    def test_every_collective_is_right_and_no_faster_than_the_bound(self) -> None:
        for topology in (
            "mesh:3x4",
            "torus:3x3",
            "flat:5",
            "nodes:3x2",
            "torus:2x1x3x1/2",
        ):
            cells = self.cells(f"--topology={topology} --collectives=all --sizes=8,96k")
            self.assertEqual(len(cells), 16)
            for cell in cells:
                with self.subTest(topology=topology, cell=cell):
                    self.assertGreater(cell["bound_seconds"], 0)
                    self.assertGreater(cell["icc_seconds"], cell["bound_seconds"])
                    self.assertGreater(cell["mpich_seconds"], cell["bound_seconds"])

    def test_a_long_broadcast_beats_every_host_model_on_a_mesh(self) -> None:
        (cell,) = self.cells(
            "--topology=mesh:4x4 --collectives=bcast --sizes=1MiB --hosts=all"
        )
        hosts = [cell[f"{h}_seconds"] for h in ("mpich", "ompi", "mvapich2", "impi")]
        self.assertAlmostEqual(cell["speedup"], min(hosts) / cell["icc_seconds"])
        self.assertGreater(cell["speedup"], 1)

    def test_one_message_takes_what_the_link_says(self) -> None:
        (cell,) = self.cells(
            "--topology=mesh:1x2 --collectives=bcast --sizes=1000000"
            " --bandwidth=8Gb/s --latency=50us"
        )
        self.assertAlmostEqual(cell["bound_seconds"] / MICROSECOND, 1000)
        self.assertAlmostEqual(cell["mpich_seconds"] / MICROSECOND, 1050, delta=2)

    def test_a_tuning_file_is_found_from_the_user_s_directory(self) -> None:
        (self.directory / "own.tuning").write_text("algorithm = allreduce:bucket\n")
        self.environment["ICC_TUNING"] = "own.tuning"
        (cell,) = self.cells(
            "--topology=mesh:2x2 --collectives=allreduce --sizes=64 --bandwidth=8Gbit/s"
        )
        self.assertEqual(cell["algorithm"], "bucket")

    def test_bounds_match_hand_calculation(self) -> None:
        # In microseconds, with links of 1,000 bytes a microsecond and 1 microsecond a hop.
        for topology, collective, length, expected in (
            ("mesh:2x4", "bcast", 8, 4),  # Corner to corner.
            ("torus:3x3", "allreduce", 72000, 32),  # Sixteen vectors over 36 links.
            ("mesh:2x4", "gather", 64000, 28),  # Seven blocks over two links.
            ("mesh:2x4", "alltoall", 64000, 64),  # Sixteen blocks over two links.
            ("nodes:2x2", "allgather", 64000, 32),  # Two blocks over one link.
        ):
            (cell,) = self.cells(
                f"--topology={topology} --collectives={collective} --sizes={length}"
                " --bandwidth=1GB/s --latency=1us"
            )
            self.assertAlmostEqual(cell["bound_seconds"] / MICROSECOND, expected)

    def test_files_keep_the_fields_of_version_1(self) -> None:
        run = self.run_mesh(
            "--topology=mesh:2x2 --sizes=16,64k --json=out.json --csv=out.csv"
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertIn("Simulated mesh:2x2", run.stdout)
        self.assertIn("[20/20]", run.stderr)
        self.assertEqual((self.directory / "mesh-2x2.png").read_bytes()[1:4], b"PNG")

        old = json.loads((HERE / "sample_v1.json").read_text())
        new = json.loads((self.directory / "out.json").read_text())
        self.assertEqual(new["version"], old["version"])
        for before, now in ((old, new), (old["cells"][0], new["cells"][0])):
            for key, value in before.items():
                self.assertIsInstance(now[key], type(value), key)

        old_rows = list(csv.reader((HERE / "sample_v1.csv").read_text().splitlines()))
        rows = list(csv.reader((self.directory / "out.csv").read_text().splitlines()))
        self.assertEqual(rows[0][: len(old_rows[0])], old_rows[0])
        self.assertEqual(len(rows), len(old_rows))

    def test_a_placement_makes_shuffled_ranks_as_quick_as_ordered_ones(self) -> None:
        (self.directory / "shuffled").write_text(
            "".join(f"{rank * 7 % 16 // 4} {rank * 7 % 4}\n" for rank in range(16))
        )
        call = "--topology=mesh:4x4 --collectives=allreduce --sizes=256k"
        (ordered,), (shuffled,) = (
            self.cells(call),
            self.cells(f"{call} --placement=shuffled"),
        )
        self.assertAlmostEqual(
            shuffled["icc_seconds"] / ordered["icc_seconds"], 1, delta=0.02
        )
        self.assertNotEqual(shuffled["mpich_seconds"], ordered["mpich_seconds"])

    def test_a_written_platform_gives_a_program_the_same_time(self) -> None:
        network = "--topology=torus:2x3/2 --bandwidth=1GB/s"
        (cell,) = self.cells(f"{network} --collectives=bcast --sizes=80000")
        self.assertEqual(self.run_mesh(f"{network} --write-platform=net").returncode, 0)
        moved = (self.directory / "net").rename(self.directory / "it's moved")
        output = subprocess.check_output(
            [moved / "run", "benchmarks/simulated/icc_timer.so", "bcast", "10000"],
            text=True,
            timeout=60,
        )
        self.assertEqual(float(output.split()[2]), cell["icc_seconds"])

    def test_the_installed_program_runs_and_says_what_is_missing(self) -> None:
        prefix = self.directory / "a prefix"
        subprocess.run(["./install.sh", prefix], check=True, capture_output=True)

        def run(**variables: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                [
                    prefix / "bin/icc-mesh",
                    "--topology=torus:2x2x2",
                    "--sizes=64",
                    "--hosts=ompi",
                ],
                cwd=self.directory,
                env={"PATH": os.environ["PATH"], "HOME": str(self.directory)}
                | variables,
                capture_output=True,
                text=True,
                timeout=100,
                check=False,
            )

        self.assertIn("geometric mean", run().stdout)
        self.assertTrue((self.directory / "torus-2x2x2.png").exists())
        self.assertIn(
            "smpirun is not on the PATH; install SimGrid", run(PATH="/none").stderr
        )
        (prefix / "libexec/icc-mesh/icc_timer.so").unlink()
        self.assertIn("installed without SimGrid", run().stderr)

    def test_a_forced_algorithm_runs(self) -> None:
        (cell,) = self.cells(
            "--topology=mesh:2x2 --collectives=allreduce --sizes=64 --algorithm=bucket"
        )
        self.assertEqual(cell["algorithm"], "bucket")

    def test_a_faulty_host_model_is_absent_with_a_note(self) -> None:
        smpirun = self.directory / "icc_simgrid/smpirun"
        smpirun.parent.mkdir()
        smpirun.write_text(FAULTY_SMPIRUN)
        smpirun.chmod(0o755)
        (self.directory / "icc").symlink_to(Path.cwd())
        self.environment["RUNFILES_DIR"] = str(self.directory)
        (cell,) = self.cells(
            "--topology=flat:2 --collectives=bcast --sizes=8 --hosts=all --timeout=3"
        )
        self.assertEqual(cell["best_host"], "mpich")
        self.assertAlmostEqual(cell["speedup"], 3)
        self.assertEqual(
            cell["notes"],
            "ompi gave a wrong result; mvapich2 failed: Segmentation fault; "
            "impi timed out after 3 s",
        )

    def test_mistakes_get_a_cure_and_write_nothing(self) -> None:
        for flags, cure in (
            ("--topology=mesh:4x4 --ranks=12", "mesh:3x4 would fit"),
            ("--topology=torus:64x64", "use 2 to 1024 ranks"),
            ("--topology=mesh:0x4", "numbers from 1"),
            ("--topology=flat:2x3", "flat:N"),
            ("--topology=ring:4", "torus:RxC"),
            ("--topology=mesh:16x32 --sizes=1GiB", "up to 4 MiB would fit"),
            ("--collectives=broadcast", "one of bcast"),
            ("--bandwidth=fast", "such as 12.5GB/s"),
            ("--json=missing/out.json", "name another"),
            ("--topology=flat:2 --hosts=mpich --algorithm=nonesuch", "ICC_ALGORITHM"),
        ):
            with self.subTest(flags):
                run = self.run_mesh(flags)
                self.assertNotEqual(run.returncode, 0)
                self.assertIn(cure, run.stderr)
                self.assertEqual(list(self.directory.iterdir()), [])

    def test_ranks_share_none_of_the_library_s_variables(self) -> None:
        symbols = subprocess.check_output(
            ["readelf", "--wide", "--syms", "smpi/libicc_mpi.a"], text=True
        ).splitlines()
        own = [line for line in symbols if "3icc" in line]
        self.assertTrue(own)
        self.assertEqual([line for line in own if "UNIQUE DEFAULT" in line], [])


if __name__ == "__main__":
    unittest.main()
