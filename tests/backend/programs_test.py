#!/usr/bin/env python3
"""Runs unchanged MPI programs over the drop-in, and reads what it says that it did."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from collections.abc import Sequence
from pathlib import Path

CLIENTS = Path("tests/backend/clients").absolute()
LIBRARY = Path("icc/backend/libicc_mpi.so.1").resolve()
CORE = Path("icc/libicc.so.1").resolve()
COUNTER = CLIENTS / "libcounter.so"
FAKE_HOST = CLIENTS / "libfake_host.so"
UNUSUAL = CLIENTS / "unusual"
LAUNCH = ["tests/support/run_ranks.sh", "60", os.environ["MPIEXEC"], "2"]

# What clients/client.F90 calls. Alltoallw counts as alltoallv.
FORTRAN_CALLS = {
    "allgather": 1,
    "allgatherv": 1,
    "allreduce": 2,
    "alltoall": 1,
    "alltoallv": 3,
    "barrier": 1,
    "bcast": 2,
    "exscan": 1,
    "gather": 1,
    "gatherv": 1,
    "reduce": 1,
    "reduce_scatter": 1,
    "reduce_scatter_block": 1,
    "scan": 1,
    "scatter": 1,
    "scatterv": 1,
}
FORTRAN_REQUESTS = {"iallreduce": 1, "ialltoallw": 1, "ibarrier": 8}
FORTRAN_PERSISTENT = {"barrier_init": 1, "barrier_start": 2}


def taken(output: str) -> dict[str, int]:
    """The calls that iCC ran, by collective."""
    rows = re.findall(r"^icc: (\w+) +(\d+) calls? +\d+ bytes", output, re.MULTILINE)
    return {name: int(calls) for name, calls in rows}


def left_to_host(output: str) -> dict[str, tuple[int, str]]:
    """The calls that the host ran, and why, by collective."""
    rows = re.findall(
        r"^icc: (\w+) +(\d+) calls? to the host: (.*)", output, re.MULTILINE
    )
    return {name: (int(calls), reason) for name, calls, reason in rows}


class Programs(unittest.TestCase):
    def launch(
        self,
        *command: str | Path,
        preload: Sequence[Path] = (LIBRARY,),
        **settings: str,
    ) -> str:
        """The standard error of a run on two ranks, which must succeed."""
        settings["LD_PRELOAD"] = ":".join(map(str, preload))
        assignments = [f"{name}={value}" for name, value in settings.items()]
        run = subprocess.run(
            [*LAUNCH, "env", *assignments, *command],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stderr

    def test_says_nothing_unless_asked(self) -> None:
        self.assertNotIn("icc:", self.launch(CLIENTS / "plain"))

    def test_a_launcher_that_makes_no_world_gets_one_warning(self) -> None:
        srun = {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2"}
        srun["HOME"] = os.environ["TEST_TMPDIR"]  # Open MPI 5 needs one.
        for launcher, warnings in (
            (srun | {"SLURM_PROCID": "0"}, 1),
            (srun | {"SLURM_PROCID": "1"}, 0),
            (srun | {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1"}, 0),
        ):
            run = subprocess.run(
                [CLIENTS / "profiled", "barrier"],
                env={**os.environ, **launcher, "LD_PRELOAD": str(LIBRARY)},
                capture_output=True,
                text=True,
                timeout=60,
                check=True,
            )
            self.assertEqual(run.stderr.count("a job of one rank"), warnings, launcher)

    def test_a_comparison_warns_of_more_ranks_than_cores(self) -> None:
        core = str(min(os.sched_getaffinity(0)))
        command = "taskset", "-c", core, CLIENTS / "plain"
        self.assertNotIn("than cores", self.launch(*command))
        output = self.launch(*command, ICC_COMPARE="1")
        self.assertEqual(output.count("more ranks than cores"), 1)

    def test_statistics_when_preloaded_or_relinked(self) -> None:
        for program, preload in ("plain", (LIBRARY,)), ("relinked", ()):
            with self.subTest(program):
                output = self.launch(CLIENTS / program, preload=preload, ICC_STATS="1")
                self.assertEqual(taken(output), {"allreduce": 3, "scan": 1})
                self.assertEqual(
                    left_to_host(output), {"bcast": (1, "inter-communicator")}
                )
                self.assertRegex(
                    output, r"allreduce +3 calls +12 bytes +[\d.]+ s +\w+ 3\n"
                )
                self.assertEqual(output.count("icc: allreduce"), 1)

    def test_log_names_each_choice(self) -> None:
        output = self.launch(
            CLIENTS / "plain", ICC_LOG="1", ICC_ALGORITHM="allreduce:bucket"
        )
        self.assertEqual(len(re.findall(r"icc: allreduce.*bucket", output)), 3, output)
        self.assertRegex(output, r"icc: bcast.*inter-communicator")

    def test_disable_leaves_everything_to_the_host(self) -> None:
        output = self.launch(CLIENTS / "plain", ICC_DISABLE="1", ICC_STATS="1")
        self.assertEqual(taken(output), {})
        calls, reason = left_to_host(output)["allreduce"]
        self.assertEqual(calls, 3)
        self.assertIn("ICC_DISABLE", reason)

    def test_before_another_profiler(self) -> None:
        output = self.launch(
            CLIENTS / "plain", preload=[LIBRARY, COUNTER], ICC_STATS="1"
        )
        self.assertEqual(taken(output), {"allreduce": 3, "scan": 1})

    def test_after_another_profiler_that_hides_init_and_finalize(self) -> None:
        output = self.launch(
            CLIENTS / "plain", preload=[COUNTER, LIBRARY], ICC_STATS="1"
        )
        self.assertEqual(output.count("counter: 3 allreduces"), 2)
        self.assertEqual(taken(output), {"scan": 1})

    @unittest.skipUnless((CLIENTS / "mpi").exists(), "the host has no Fortran")
    def test_each_fortran_binding(self) -> None:
        for binding in "mpif_h", "mpi", "mpi_f08":
            for arguments in (), ("init_thread",):
                with self.subTest(binding=binding, arguments=arguments):
                    output = self.launch(CLIENTS / binding, *arguments, ICC_STATS="1")
                    expected = FORTRAN_CALLS | FORTRAN_REQUESTS
                    if os.environ["FAMILY"] == "mpich":
                        expected |= FORTRAN_PERSISTENT
                    if binding == "mpi_f08" and "Open MPI 6" in os.environ["HOST_NAME"]:
                        del expected["iallreduce"], expected["ialltoallw"]
                        expected["alltoallv"] = 1
                    self.assertEqual(taken(output), expected)
                    self.assertEqual(left_to_host(output), {})

    def test_the_differential_test_compares_icc_and_not_the_host(self) -> None:
        output = self.launch(
            "tests/backend/backend_test_bin",
            "--gtest_filter=Differential.*",
            preload=[],
            ICC_STATS="1",
            SEEDS="300",
        )
        blocking = set(FORTRAN_CALLS) - {"barrier"}
        self.assertLessEqual(
            blocking | {f"i{name}" for name in blocking}, set(taken(output))
        )
        self.assertEqual(left_to_host(output), {})

    def test_a_late_start_copies_no_attribute(self) -> None:
        output = self.launch(UNUSUAL, "late_start", ICC_STATS="1")
        self.assertEqual(taken(output), {"allreduce": 2})

    def test_a_late_start_beside_an_idup(self) -> None:
        output = self.launch(UNUSUAL, "late_start_beside_idup", ICC_STATS="1")
        self.assertEqual(taken(output), {"allreduce": 2})

    def test_a_late_start_from_the_last_callback(self) -> None:
        output = self.launch(UNUSUAL, "late_start_in_finalize", ICC_STATS="1")
        self.assertEqual(taken(output), {"allreduce": 2})

    def test_calls_from_an_exit_handler(self) -> None:
        output = self.launch(UNUSUAL, "exit_handler", ICC_STATS="1")
        self.assertEqual(taken(output), {"alltoallv": 2})

    def test_a_rank_outlives_its_first_thread(self) -> None:
        output = self.launch(UNUSUAL, "first_thread_ends", ICC_STATS="1")
        self.assertEqual(taken(output), {"allreduce": 1})

    def test_waiting_drives_a_host_whose_probes_do_not(self) -> None:
        self.launch(
            UNUSUAL, "send_to_waiting_rank", preload=[LIBRARY, FAKE_HOST], DEAF="1"
        )

    def test_a_failed_call_ends_the_job_without_waiting_for_its_sends(self) -> None:
        run = subprocess.run(
            [*LAUNCH, "env", f"LD_PRELOAD={LIBRARY}", "ICC_TRANSPORT=p2p"]
            + [str(UNUSUAL), "fatal_mismatch"],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertNotIn(run.returncode, (0, 124), run.stderr)

    def test_sessions_are_reported(self) -> None:
        output = self.launch(UNUSUAL, "sessions", ICC_STATS="1")
        if "no sessions" in output:
            self.skipTest("this host is older than MPI 4")
        self.assertEqual(output.count("every collective was left to the host"), 1)
        self.assertIn("only sessions", left_to_host(output)["allreduce"][1])

    def expect_gpu(self, wanted: bool, *libraries: Path, **settings: str) -> None:
        with self.subTest(libraries=libraries, **settings):
            output = self.launch(
                CLIENTS / "plain",
                preload=[LIBRARY, *libraries],
                ICC_STATS="1",
                **settings,
            )
            self.assertEqual(taken(output) == {}, wanted, output)
            said = re.search("every collective was left.*ICC_GPU_BUFFERS=off", output)
            self.assertEqual(said is not None, wanted, output)

    def test_gpu_detection_and_its_override(self) -> None:
        self.expect_gpu(True, ICC_GPU_BUFFERS="on")
        self.expect_gpu(True, MV2_USE_ROCM="1")
        self.expect_gpu(False, MV2_USE_ROCM="0")
        self.expect_gpu(False, MV2_USE_ROCM="1", ICC_GPU_BUFFERS="off")

    def test_gpu_queries(self) -> None:
        output = self.launch(UNUSUAL, "version")
        is_open_mpi_4 = "Open MPI v4" in output
        if "Open MPI" in output and not is_open_mpi_4:
            self.skipTest("the host would use the fake accelerator component itself")
        self.expect_gpu(False, FAKE_HOST, ACCELERATOR="null")
        self.expect_gpu(True, FAKE_HOST, ACCELERATOR="ze")
        has_device = Path("/dev/nvidiactl").exists()
        self.expect_gpu(has_device or not is_open_mpi_4, FAKE_HOST, CUDA="1")
        hip = Path(os.environ["TEST_TMPDIR"]) / "libamdhip64.so"
        shutil.copy(FAKE_HOST, hip)
        self.expect_gpu(is_open_mpi_4, hip)

    def test_a_misspelt_setting_gets_one_warning(self) -> None:
        output = self.launch(CLIENTS / "plain", ICC_VERFY="1", ICC_ROOT="/opt/intel")
        self.assertEqual(
            re.findall("icc: .*", output),
            [
                "icc: ICC_VERFY is not a setting, and has no effect; did you mean ICC_VERIFY?"
            ],
        )


class WrongHost(unittest.TestCase):
    """Needs both of Debian's MPIs."""

    other = "mpich" if os.environ["FAMILY"] == "openmpi" else "openmpi"
    program = Path(os.environ["TEST_TMPDIR"]) / "client"

    def run_program(self, *command: str | Path, **settings: str) -> tuple[int, str]:
        run = subprocess.run(
            command,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        return run.returncode, run.stderr

    def expect_refusal(
        self, compiler: str, source: str, *flags: str, library: Path = LIBRARY
    ) -> None:
        subprocess.run(
            [f"{compiler}.{self.other}", *flags, CLIENTS / source, "-o", self.program],
            check=True,
        )
        # Without mpiexec, which would hide a signal.
        status, errors = self.run_program(self.program, LD_PRELOAD=str(library))
        name = library.name.split(".")[0]
        self.assertRegex(errors, rf"\Aicc: {name} was built for (MPICH|Open MPI)")
        self.assertIn(status, range(1, 126), errors)

    def test_cxx(self) -> None:
        self.expect_refusal("mpicxx", "client.cc")

    def test_fortran(self) -> None:
        self.expect_refusal("mpifort", "client.F90", "-DBINDING_mpi_f08")

    def test_the_core_library(self) -> None:
        self.expect_refusal("mpicxx", "client.cc", library=CORE)

    def test_the_core_library_loads_beside_an_mpi_that_it_cannot_see(self) -> None:
        other = "libmpich.so.12" if self.other == "mpich" else "libmpi.so.40"
        script = f"from ctypes import CDLL; CDLL('{other}'); CDLL('{CORE}')"
        self.assertEqual(self.run_program(sys.executable, "-c", script), (0, ""))

    def test_the_other_launcher_gets_one_warning(self) -> None:
        launch = LAUNCH[0], "60", f"mpiexec.{self.other}", "2"
        command = "env", f"LD_PRELOAD={LIBRARY}", CLIENTS / "profiled", "barrier"
        _, errors = self.run_program(*launch, *command)
        self.assertEqual(errors.count("the launcher does not belong to"), 1, errors)


if __name__ == "__main__":
    unittest.main()
