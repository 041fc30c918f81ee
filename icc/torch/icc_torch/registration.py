"""Makes the backend known to PyTorch."""

import functools
import importlib
import os
import socket
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import torch.distributed as dist

from . import job, work
from .backend import Backend
from .group import Group


def create_backend(options: Any, _backend_options: object) -> Backend:
    seconds = options.timeout.total_seconds()
    name = f"{options.group_id} {options.global_ranks_in_group}"
    members = job.join(options.store, name, options.group_rank, options.group_size)
    return Backend(Group(members, seconds))


def rendezvous_over_mpi(timeout: timedelta) -> Iterator[tuple[Any, int, int]]:
    """Gives PyTorch the store, the rank and the size, which mpiexec puts in no variable of its."""
    rank, size = job.start_under_launcher()
    if rank == 0:
        host = os.environ.get("MASTER_ADDR") or socket.gethostname()
        store = dist.TCPStore(host, 0, size, True, timeout, wait_for_workers=False)
        job.broadcast(f"{host} {store.port}")
    else:
        host, port = job.broadcast("").split()
        store = dist.TCPStore(host, int(port), size, False, timeout)
    yield store, rank, size


def let_mpiexec_stand_in_for_torchrun() -> None:
    handlers = importlib.import_module(
        "torch.distributed.rendezvous"
    )._rendezvous_handlers
    from_variables = handlers["env"]

    def rendezvous(url: str, timeout: timedelta = dist.default_pg_timeout) -> Any:
        needed = {"MASTER_ADDR", "MASTER_PORT"} | (
            set() if "rank=" in url else {"RANK", "WORLD_SIZE"}
        )
        if needed <= os.environ.keys():
            return from_variables(url, timeout=timeout)
        return rendezvous_over_mpi(timeout)

    handlers["env"] = rendezvous


@functools.cache
def register() -> None:
    """PyTorch calls this through the package's entry point, and importing the package does too."""
    dist.Backend.register_backend(
        "icc", create_backend, extended_api=True, devices=["cpu"]
    )
    work.forward_queries()
    if job.is_under_launcher():
        let_mpiexec_stand_in_for_torchrun()
