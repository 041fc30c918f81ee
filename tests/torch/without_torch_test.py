#!/usr/bin/env python3
"""What icc_torch does that needs no PyTorch: its packages, starting, groups and failures."""

import os
import subprocess
import sys
import tempfile
import unittest
import zipfile

from launching import RANKS, SCRATCH, STARTS_ITSELF, finish, mpiexec, start

INSTALLED, UNPACKED = SCRATCH / "prefix/lib/python", SCRATCH / "wheel"


def setUpModule():
    subprocess.run(["./" + os.environ["INSTALLER"], SCRATCH / "prefix"], check=True)
    zipfile.ZipFile(os.environ["WHEEL"]).extractall(UNPACKED)


def scenario(name):
    store = tempfile.mkdtemp(dir=SCRATCH)
    return [sys.executable, RANKS / "without_torch.py", name, store]


def without_launcher(name, ranks, home=INSTALLED, **variables):
    command, package = scenario(name), str(home / "icc_torch")
    processes = [
        start([*command, rank, ranks], 60, PACKAGE=package, **variables)
        for rank in range(ranks)
    ]
    return list(map(finish, processes))


class Packages(unittest.TestCase):
    def python(self, home, code):
        return finish(start([sys.executable, "-c", code], PYTHONPATH=str(home)))[1]

    def test_both_register_the_entry_point(self):
        code = (
            "from importlib.metadata import entry_points as all\n"
            "print(*(each.value for each in all(group='torch.distributed.backends', name='icc')))"
        )
        for home in INSTALLED, UNPACKED:
            self.assertEqual(self.python(home, code), "icc_torch:register\n")

    def test_an_older_pytorch_is_named(self):
        code = (
            "import sys, types\n"
            "sys.modules['torch'] = types.SimpleNamespace(__version__='2.9.1+cpu')\n"
            "import icc_torch"
        )
        self.assertIn("2.14 or later, and this is 2.9.1", self.python(INSTALLED, code))


class UnderMpiexec(unittest.TestCase):
    def test_groups_of_any_ranks_come_and_go(self):
        command = mpiexec(3) + scenario("groups")
        status, output = finish(start(command, PACKAGE=str(UNPACKED / "icc_torch")))
        self.assertEqual(status, 0, output)

    @unittest.skipIf(STARTS_ITSELF, "this host needs no launcher")
    def test_without_it_the_cure_is_named(self):
        for status, output in without_launcher("groups", 2):
            self.assertEqual(status, 1)
            self.assertIn("run the script with mpiexec", output)


@unittest.skipUnless(STARTS_ITSELF, "this host needs its launcher")
class WithoutLauncher(unittest.TestCase):
    def passes(self, *arguments, **variables):
        for status, output in without_launcher(*arguments, **variables):
            self.assertEqual(status, 0, output)

    def test_groups_of_any_ranks_come_and_go(self):
        self.passes("groups", 3, UNPACKED)
        self.passes("groups", 3, MPIR_CVAR_NUM_CLIQUES="2")

    def test_a_call_that_nobody_waits_for_ends(self):
        self.passes("background", 2)

    def test_a_time_out_spoils_only_its_group(self):
        self.passes("time_out", 2)

    def test_a_rank_that_has_exited_is_named(self):
        self.passes("early_exit", 2)

    def test_a_dead_rank_ends_the_wait(self):
        self.passes("death", 2)


if __name__ == "__main__":
    unittest.main()
