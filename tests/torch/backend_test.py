#!/usr/bin/env python3
"""icc_torch under real PyTorch, installed from its wheel."""

import json
import os
import re
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from launching import RANKS, SCRATCH, STARTS_ITSELF, finish, mpiexec, start

PYTHON = os.environ["TORCH_PYTHON"]
TORCHRUN = [PYTHON, "-m", "torch.distributed.run"]
EXAMPLE = Path("examples/train.py").absolute()
PACKAGES = str(SCRATCH / "packages")


def setUpModule():
    pip = [PYTHON, "-m", "pip", "install", "--no-index", "--no-deps", "--target"]
    subprocess.run([*pip, PACKAGES, os.environ["WHEEL"]], check=True)


def torchrun(ranks):
    return [*TORCHRUN, "--standalone", "--nproc-per-node", ranks]


def launcher(ranks):
    return torchrun(ranks) if STARTS_ITSELF else [*mpiexec(ranks), PYTHON]


class Case(unittest.TestCase):
    def output_of(self, command, **variables):
        status, output = finish(start(command, PYTHONPATH=PACKAGES, **variables))
        self.assertEqual(status, 0, output)
        return output

    def passes(self, command, **variables):
        self.assertIn("passed", self.output_of(command, **variables))


class Results(Case):
    def test_seeded_calls_match_a_serial_reference(self):
        for ranks in 1, 2, 3, 4:
            with self.subTest(ranks=ranks):
                self.passes([*launcher(ranks), RANKS / "seeded.py"])

    def test_they_do_under_mpiexec_with_every_check_on(self):
        command = [*mpiexec(3), PYTHON, RANKS / "seeded.py"]
        self.passes(command, ICC_VERIFY="1", ICC_REPRODUCIBLE="1")

    def test_training_matches_gloo(self):
        self.passes([*launcher(2), RANKS / "training.py"])


@unittest.skipUnless(STARTS_ITSELF, "this host needs its launcher")
class WithoutMpiexec(Case):
    def losses(self, output):
        found = re.findall(r"loss (\S+)", output)
        self.assertEqual(len(found), 5, output)
        return found

    def trouble(self, scenarios):
        store = Path(tempfile.mkdtemp(dir=SCRATCH), "store")
        return [PYTHON, RANKS / "trouble.py", scenarios, store]

    def test_the_example_gives_gloos_losses_on_one_node_or_two(self):
        gloo = self.losses(self.output_of([*torchrun(2), EXAMPLE, "gloo"]))
        profile = SCRATCH / "profile.json"
        output = self.output_of([*torchrun(2), EXAMPLE], ICC_STATS_FILE=str(profile))
        self.assertEqual(self.losses(output), gloo)
        self.assertIn("allreduce", json.dumps(json.loads(profile.read_text())))

        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        agents = [
            start(
                [
                    *TORCHRUN,
                    "--nnodes=2",
                    f"--node-rank={node}",
                    f"--master-port={port}",
                    EXAMPLE,
                ],
                PYTHONPATH=PACKAGES,
                MPIR_CVAR_NUM_CLIQUES="2",
            )
            for node in range(2)
        ]
        statuses, outputs = zip(*map(finish, agents))
        self.assertEqual(statuses, (0, 0), outputs)
        self.assertEqual(self.losses(outputs[0]), gloo)

    def test_mistakes_and_time_outs_leave_the_job_usable(self):
        self.passes(self.trouble("bad_arguments,overlap,interrupt,again,time_outs"))

    def test_pytorch_can_ask_what_the_backend_supports(self):
        self.passes(self.trouble("properties"))

    def test_it_works_inside_pytorchs_debugging_wrapper(self):
        self.passes(self.trouble("again"), TORCH_DISTRIBUTED_DEBUG="DETAIL")

    def test_a_barrier_ends_earlier_collectives(self):
        self.passes(self.trouble("dropped_work"))

    def test_a_forked_process_is_refused_and_sighup_still_ends_one(self):
        self.passes(self.trouble("forked"))

    def test_verification_names_a_mismatch(self):
        self.passes(self.trouble("mismatch"), ICC_VERIFY="1")

    def test_a_dead_rank_ends_the_wait(self):
        self.passes(self.trouble("killed"))

    def test_the_first_cause_is_the_one_shown(self):
        status, output = finish(start(self.trouble("raises"), PYTHONPATH=PACKAGES))
        self.assertEqual(status, 1, output)
        self.assertIn("the first cause", output)


if __name__ == "__main__":
    unittest.main()
