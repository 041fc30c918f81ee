"""One rank of a test of the parts of icc_torch that know no PyTorch: SCENARIO STORE [RANK SIZE]."""

import ctypes
import os
import sys
import threading
import time
import types
import unittest
from pathlib import Path

# The package's first file would ask for PyTorch.
sys.modules["icc_torch"] = types.ModuleType("icc_torch")
sys.modules["icc_torch"].__path__ = [os.environ["PACKAGE"]]

from icc_torch import job, native, pmi
from icc_torch.group import Group

check = unittest.TestCase()


class DirectoryStore:
    def path(self, key):
        return Path(sys.argv[2], key.replace("/", "."))

    def set(self, key, value):
        self.path(key + "~").write_text(value)
        self.path(key + "~").rename(self.path(key))

    def get(self, key):
        while not self.path(key).exists():
            time.sleep(0.01)
        return self.path(key).read_bytes()


def group_of(ranks, seconds=30):
    members = job.join(DirectoryStore(), str(ranks), ranks.index(RANK), len(ranks))
    return Group(members, seconds)


def start_sum(group, values):
    address, code = ctypes.addressof(values), native.reduction(b"int64", b"sum")
    call = native.ALLREDUCE, address, address, len(values), code, 0
    return group.start("sum", [call], lambda: len(values))


def total(group, value):
    values = (ctypes.c_long * 1)(value)
    start_sum(group, values).wait()
    return values[0]


def groups():
    for _ in range(2):
        world = group_of(list(range(SIZE)))
        check.assertEqual(total(world, RANK + 1), SIZE * (SIZE + 1) // 2)
        if RANK != 1:
            check.assertEqual(total(group_of([2, 0]), 10 + RANK), 22)
        world.close()
        check.assertRaisesRegex(RuntimeError, "destroyed", total, world, 0)
    for hosts, mapping in (
        ("aabbcc", "(0,3,2)"),
        ("aab", "(0,1,2),(1,1,1)"),
        ("abab", "(0,2,1),(0,2,1)"),
    ):
        check.assertEqual(pmi.process_mapping(hosts), f"(vector,{mapping})")


def background():
    values, ended = (ctypes.c_long * 300_000)(RANK + 1), threading.Event()
    start_sum(group_of(list(range(SIZE))), values).when_over(ended.set)
    check.assertTrue(ended.wait(30))
    check.assertEqual(values[0], SIZE * (SIZE + 1) // 2)


def time_out():
    world, hasty = group_of(list(range(SIZE))), group_of(list(range(SIZE)), 0.2)
    if RANK == 0:
        check.assertRaisesRegex(RuntimeError, "timed out after 0.2 s", total, hasty, 0)
        check.assertRaisesRegex(RuntimeError, "no more calls", total, hasty, 0)
    check.assertEqual(total(world, 1), SIZE)


def early_exit():
    world = group_of(list(range(SIZE)))
    if RANK != 1:
        check.assertRaisesRegex(
            RuntimeError, "rank 1, which has exited", total, world, 0
        )


def death():
    world = group_of(list(range(SIZE)))
    if RANK == 1:
        os._exit(0)
    check.assertRaisesRegex(RuntimeError, "has died|given up", total, world, 0)


RANK, SIZE = map(int, sys.argv[3:]) if sys.argv[3:] else job.start_under_launcher()
globals()[sys.argv[1]]()
