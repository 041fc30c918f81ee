"""Two ranks, from torch.multiprocessing.spawn, that make mistakes: SCENARIO STORE_FILE."""

import os
import signal
import sys
import threading
import time
import unittest
from datetime import timedelta

import torch
import torch.distributed as dist

check = unittest.TestCase()


def fails(words, function, *arguments, **named):
    check.assertRaisesRegex(
        (RuntimeError, ValueError), words, function, *arguments, **named
    )


def still_works(group=None):
    tensor = torch.ones(3)
    dist.all_reduce(tensor, group=group)
    check.assertEqual(tensor.tolist(), [2, 2, 2])


def bad_arguments(rank):
    ones, backend = torch.ones(4), dist.group.WORLD._get_backend(torch.device("cpu"))
    fails("BAND with torch.float32", dist.all_reduce, ones, dist.ReduceOp.BAND)
    fails("2 times the other's 4", dist.all_gather_single, torch.ones(7), ones)
    fails("add up to", dist.all_to_all_single, torch.ones(4), ones, [2, 2], [1, 2])
    fails("dense", backend.broadcast, [ones.to_sparse()], dist.BroadcastOptions())
    fails("icc: .*expanded", dist.all_reduce, ones[:1].expand(4))
    fails("icc: .*expanded", dist.all_gather_single, ones[:1].expand(8), ones)
    with torch._subclasses.FakeTensorMode():
        on_gpu = torch.ones(4, device="cuda")
    fails("CUDA", backend.allreduce, [on_gpu], dist.AllreduceOptions())
    check.assertEqual(ones.tolist(), [1] * 4)
    still_works()


def properties(rank):
    backend = dist.new_group(timeout=timedelta(seconds=7))._get_backend(
        torch.device("cpu")
    )
    check.assertEqual(backend.options._timeout, timedelta(seconds=7))
    for name, member in vars(torch._C._distributed_c10d.Backend).items():
        if name.startswith("supports_") and isinstance(member, property):
            check.assertIs(getattr(backend, name), False)


def overlap(rank):
    """Rank 1 can join the long call only once rank 0's has returned, and neither waits for it."""
    gate, tensor = dist.new_group(), torch.ones(1 << 22)
    if rank == 1:
        dist.barrier(gate)
    work = dist.all_reduce(tensor, async_op=True)
    if rank == 0:
        check.assertFalse(work.is_completed())
        dist.barrier(gate)
    while not bool((tensor == 2).all()):
        pass
    check.assertIs(work.get_future().wait()[0], tensor)


def dropped_work(rank):
    for turn in range(20):
        tensors = torch.ones(1 << 20), torch.ones(300, 300).T
        for tensor in tensors:
            dist.all_reduce(tensor, async_op=True)
        if work := dist.barrier(async_op=turn % 2 == 1):
            work.wait()
        check.assertEqual([tensor[-1].min() for tensor in tensors], [2, 2])


def time_outs(rank):
    hasty = [dist.new_group(timeout=timedelta(seconds=0.3)) for _ in range(3)]
    if rank == 0:
        fails("all_reduce timed out after 0.3 s", still_works, hasty[0])
        work = dist.all_reduce(torch.ones(1), group=hasty[1], async_op=True)
        fails("timed out", work.get_future().wait)
        fails("recv timed out", dist.recv, torch.ones(1), 1, hasty[2])
        fails(
            "rank 1 did not reach",
            dist.monitored_barrier,
            hasty[2],
            timedelta(seconds=0.1),
        )
    still_works()
    still_works(hasty[2])


def interrupt(rank):
    """The timer's thread can run only if the wait lets go of the interpreter's lock."""
    other = dist.new_group()
    if rank == 0:
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        check.assertRaises(KeyboardInterrupt, still_works)
    dist.barrier(other)
    if rank == 1:
        still_works()
    still_works()


def mismatch(rank):
    op = dist.ReduceOp.MAX if rank else dist.ReduceOp.SUM
    fails("icc: .*operator", dist.all_reduce, torch.ones(3), op)
    still_works()


def again(rank):
    for turn in range(3):
        still_works(dist.new_group())
        dist.destroy_process_group()
        join(rank ^ turn % 2, turn)
        tensor = torch.tensor(rank)
        dist.broadcast(tensor, 0)
        check.assertEqual(tensor, turn % 2)


def forked(rank):
    def misuse():
        fails("a forked process", still_works)
        dist.destroy_process_group()

    def hang_up():
        signal.raise_signal(signal.SIGHUP)

    for target, status in (misuse, 0), (hang_up, -signal.SIGHUP):
        child = torch.multiprocessing.get_context("fork").Process(target=target)
        child.start()
        child.join()
        check.assertEqual(child.exitcode, status)
    still_works()


def raises(rank):
    if rank == 1:
        raise ZeroDivisionError("the first cause")
    still_works()


def killed(rank):
    still_works()
    if rank == 1:
        os._exit(0)
    time.sleep(0.1)
    fails("rank 1 has died", still_works)


def join(rank, turn=""):
    dist.init_process_group(
        "icc", f"file://{sys.argv[2]}{turn}", rank=rank, world_size=2
    )


def run(rank):
    join(rank)
    for scenario in sys.argv[1].split(","):
        globals()[scenario](rank)


if __name__ == "__main__":
    torch.multiprocessing.spawn(run, nprocs=2)
    print("passed")
