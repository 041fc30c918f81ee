"""The one MPI job of this process, and how the members of a new group find each other in it."""

import contextlib
import ctypes
import json
import multiprocessing
import os
import socket
import uuid
import zlib
from collections import Counter
from dataclasses import dataclass

from . import native, pmi

LEAST_TAG_LIMIT = 32767
LONGEST_TEXT = 512
FORKED = (
    "icc: a forked process cannot use its parent's MPI; use the start method 'spawn'"
)


@dataclass
class Job:
    name: str
    rank: int
    comm: int  # Of all ranks, for the package's own messages.
    process: int


@dataclass
class Members:
    comm: int
    rank: int
    world_ranks: list[int]
    tag: int  # Sets the group's messages apart on the job's communicator.
    job: Job


_job: Job | None = None
_joined: Counter[str] = Counter()


def is_under_launcher() -> bool:
    """Whether mpiexec started this very process, and not torchrun or a script that then did."""
    has_rank = {"PMI_RANK", "PMI_ID", "PMIX_RANK"} & os.environ.keys()
    is_child = "TORCHELASTIC_RUN_ID" in os.environ or multiprocessing.parent_process()
    return bool(has_rank and not is_child)


def _start(name: str | None) -> Job:
    rank = native.start_mpi()
    if rank < 0:
        raise RuntimeError(
            "icc: MPI runs without MPI_THREAD_MULTIPLE; start it with that, or let icc_torch start it"
        )
    name = name or broadcast(uuid.uuid4().hex)
    return Job(name, rank, native.checked(native.start_icc()), os.getpid())


def start_under_launcher() -> tuple[int, int]:
    """Returns the world rank and size."""
    global _job
    _job = _job or _start(None)
    return _job.rank, native.world_size()


def broadcast(text: str) -> str:
    buffer = ctypes.create_string_buffer(text.encode(), LONGEST_TEXT)
    native.bcast_text(buffer, LONGEST_TEXT)
    return buffer.value.decode()


def _start_from_store(
    store: pmi.Store, key: str, rank: int, hosts: list[str], name: str
) -> Job:
    if len(hosts) > 1 and not native.speaks_pmi():
        raise RuntimeError(
            "icc: this build's MPI can only be started by its own launcher; "
            "run the script with mpiexec, or install iCC over MPICH"
        )
    serving = pmi.serving(store, key, rank, hosts)
    with serving if native.speaks_pmi() else contextlib.nullcontext():
        return _start(name)


def join(store: pmi.Store, group: str, rank: int, size: int) -> Members:
    """Collective over the group's members. The first group of a process starts MPI."""
    global _job
    if _job and _job.process != os.getpid():
        raise RuntimeError(FORKED)
    if is_under_launcher() or native.has_mpi_started():
        start_under_launcher()

    # A store may outlast both a group and an attempt of torchrun's.
    _joined[group] += 1
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT")
    tag = zlib.crc32(f"{group} {_joined[group]} {attempt}".encode()) >> 1
    key = f"icc/{tag}"
    place = [_job.name, _job.rank] if _job else [uuid.uuid4().hex, None]
    own = json.dumps([socket.gethostname(), *place])
    everyone = list(map(json.loads, pmi.exchange(store, key, rank, size, own)))
    hosts, names, world_ranks = (
        [each[field] for each in everyone] for field in range(3)
    )

    if world_ranks == [None] * size:
        _job = _start_from_store(store, f"{key}/pmi", rank, hosts, names[0])
        world_ranks = list(range(size))
    elif _job is None or len(set(names)) > 1:
        raise RuntimeError(
            "icc: this group's ranks are not all in one MPI job, which the first group "
            "with the backend 'icc' or mpiexec fixes; first make such a group of all ranks"
        )
    listed = (ctypes.c_int * size)(*world_ranks)
    comm = native.checked(native.make_comm(listed, size, tag % LEAST_TAG_LIMIT))
    return Members(comm, rank, world_ranks, tag, _job)
