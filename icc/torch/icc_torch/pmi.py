"""Starts MPICH without mpiexec, by answering this process's PMI-1 requests from PyTorch's store."""

import contextlib
import itertools
import json
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from typing import Protocol
from uuid import uuid4

from . import native


class Store(Protocol):
    def set(self, key: str, value: str) -> None: ...

    def get(self, key: str) -> bytes:
        """Waits for the key, and raises after the store's time-out."""


def exchange(store: Store, key: str, rank: int, size: int, own: str) -> list[str]:
    """Gives every rank's text."""
    store.set(f"{key}/{rank}", own)
    return [store.get(f"{key}/{each}").decode() for each in range(size)]


def process_mapping(hosts: Sequence[str]) -> str:
    """Which ranks share a node, as runs of (first node, nodes, ranks on each)."""
    nodes: dict[str, int] = {}
    runs: list[list[int]] = []
    for host, ranks in itertools.groupby(hosts):
        node, count = nodes.setdefault(host, len(nodes)), len(list(ranks))
        if runs and runs[-1][2] == count and runs[-1][0] + runs[-1][1] == node:
            runs[-1][1] += 1
        else:
            runs.append([node, 1, count])
    return f"(vector,{','.join('({},{},{})'.format(*run) for run in runs)})"


class Server:
    def __init__(self, store: Store, key: str, rank: int, hosts: Sequence[str]) -> None:
        self.store, self.key, self.rank, self.size = store, key, rank, len(hosts)
        self.values = {"PMI_process_mapping": process_mapping(hosts)}
        self.unshared: dict[str, str] = {}
        self.barriers = 0
        # MPICH 5 names its shared memory after the job, so no two jobs may have one name.
        self.name = exchange(store, f"{key}/name", rank, self.size, uuid4().hex)[0]

    def answer(self, request: str) -> str:
        fields = dict(field.split("=", 1) for field in request.split())
        match fields["cmd"]:
            case "init":
                return "response_to_init pmi_version=1 pmi_subversion=1 rc=0"
            case "get_maxes":
                return "maxes kvsname_max=256 keylen_max=64 vallen_max=1024"
            case "get_appnum":
                return "appnum appnum=0"
            case "get_universe_size":
                return f"universe_size size={self.size}"
            case "get_my_kvsname":
                return f"my_kvsname kvsname=icc_torch_{self.name}"
            case "put":
                self.unshared[fields["key"]] = fields["value"]
                return "put_result rc=0 msg=success"
            case "get" if fields["key"] in self.values:
                return f"get_result rc=0 msg=success value={self.values[fields['key']]}"
            case "get":
                return "get_result rc=-1 msg=key_not_found value=unknown"
            case "barrier_in":
                self.share()
                return "barrier_out"
        raise RuntimeError(f"MPI could not start; its last request was {request!r}")

    def share(self) -> None:
        self.barriers += 1
        key, own = f"{self.key}/{self.barriers}", json.dumps(self.unshared)
        for theirs in exchange(self.store, key, self.rank, self.size, own):
            self.values |= json.loads(theirs)
        self.unshared = {}

    def serve(self, connection: socket.socket) -> None:
        """Until an empty line comes."""
        try:
            with connection.makefile("r") as requests:
                while request := requests.readline().strip():
                    connection.sendall(f"cmd={self.answer(request)}\n".encode())
        except Exception as error:  # noqa: BLE001
            # MPI_Init cannot be made to return.
            os.write(
                2, f"icc: rank {self.rank} could not start MPI: {error}\n".encode()
            )
            os._exit(1)


@contextlib.contextmanager
def serving(store: Store, key: str, rank: int, hosts: Sequence[str]) -> Iterator[None]:
    """MPI_Init may be called inside. The store is not needed afterwards."""
    ours, theirs = socket.socketpair()
    thread = threading.Thread(
        target=Server(store, key, rank, hosts).serve, args=(ours,), daemon=True
    )
    # An outer launcher may have set some for torchrun itself.
    outer = {
        name: os.environ.pop(name)
        for name in list(os.environ)
        if name.startswith(("PMI_", "PMIX_", "MPI_LOCAL"))
    }
    own = {"PMI_FD": theirs.fileno(), "PMI_RANK": rank, "PMI_SIZE": len(hosts)}
    os.environ.update({name: str(value) for name, value in own.items()})
    thread.start()
    try:
        yield
    finally:
        for name in own:
            del os.environ[name]
        os.environ.update(outer)
        theirs.sendall(b"\n")
        thread.join()
        theirs.detach()
        native.answer_pmi(ours.detach())
