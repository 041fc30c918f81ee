"""A communicator with PyTorch's rules: calls time out, and fail when a rank has left."""

import atexit
import ctypes
import os
import struct
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from . import native
from .job import FORKED, Members
from .native import pack_call
from .operation import SLICE, Operation, abandon, pending_of, start_background_thread

# Its kind, input, output, count, reduction or tag, and root or peer; then any lists.
Call = tuple[int, ...]

# A rank that leaves with an error should be seen to end first, so that its error is the one shown.
GRACE_SECONDS = 2.0

# Most calls end within so many microseconds, and then need no Operation.
FIRST_WAIT = 1000

Finish = Callable[[], object]


def seconds_of(options: Any) -> float | None:
    """A call's own time-out, if PyTorch's options for it have one."""
    seconds: float = options.timeout.total_seconds() if options else 0
    return seconds if seconds > 0 else None


class Group:
    def __init__(self, members: Members, seconds: float) -> None:
        self.members = members
        self.comm = members.comm
        self.rank, self.size = members.rank, len(members.world_ranks)
        self.seconds = seconds
        self.collectives = 0
        self.failure: str | None = None  # Why it takes no more calls.
        # When each rank was found to have left, and after how many collectives.
        self._departures: dict[int, tuple[float, int]] = {}
        self._looking = threading.Lock()
        start_background_thread()
        atexit.register(self._leave_at_exit)

    def start(
        self, name: str, calls: Sequence[Call], finish: Finish, options: Any = None
    ) -> Operation:
        requests: list[int] = []
        try:
            requests.extend(filter(None, map(self._start_one, calls)))
            return self._follow(name, requests, finish, options, calls)
        except RuntimeError:
            if requests:
                self._follow(name, requests, finish, options, calls)
            raise
        except BaseException:
            self._interrupt(name, finish)
            raise

    def run(self, name: str, call: Call, finish: Finish, options: Any = None) -> None:
        """The same as starting a collective and waiting for it, but quicker."""
        try:
            request = self._start_one(call, FIRST_WAIT)
            if not request:
                finish()
                return
            operation = self._follow(name, [request], finish, options, ())
        except RuntimeError:
            raise
        except BaseException:
            self._interrupt(name, finish)
            raise
        operation.wait()

    def _start_one(self, call: Call, microseconds: int = 0) -> int:
        """Returns the request, or 0 if the call has ended."""
        if self.failure:
            raise RuntimeError(self.failure)
        if len(call) == 6:
            kind, source, result, count, reduction, peer = call  # Quicker than a star.
            packed = pack_call(
                self.comm, microseconds, kind, source, result, count, reduction, peer
            )
        else:
            packed = struct.pack(f"{len(call) + 2}l", self.comm, microseconds, *call)
        if call[0] < native.SEND:
            self.collectives += 1
        request: int = native.start(packed)
        return request and native.checked(request)

    def _follow(
        self,
        name: str,
        requests: list[int],
        finish: Finish,
        options: Any,
        calls: Sequence[Call],
    ) -> Operation:
        operation = Operation(
            self, name, requests, finish, seconds_of(options) or self.seconds
        )
        if calls and calls[0][0] >= native.SEND:
            operation.peer = calls[0][5]
            operation.is_receive = calls[0][0] == native.RECEIVE
        else:
            operation.number = self.collectives
        operation.enlist()
        return operation

    def _interrupt(self, name: str, finish: Finish) -> None:
        """After Ctrl-C, when there is no telling whether the call has started."""
        abandon(finish)
        self.fail(f"{name} was interrupted")

    def fail(self, message: str) -> None:
        self.failure = self.failure or (
            f"icc: this group takes no more calls; destroy it and make another. The cause: {message}"
        )

    def reason_to_give_up(self, operation: Operation) -> str | None:
        now = time.monotonic()
        if now - operation.started > operation.seconds:
            return (
                f"timed out after {operation.seconds:g} s on rank {self.rank}; "
                "check that all ranks make the same calls, or raise the group's timeout"
            )
        if now - operation.started < GRACE_SECONDS / 4:
            return None
        self._look_for_departures()
        gone = {
            rank: collectives
            for rank, (found, collectives) in list(self._departures.items())
            if now - found > GRACE_SECONDS
        }
        for rank, collectives in gone.items():
            is_only_source = (
                operation.peer == native.ANY_SOURCE and len(gone) == self.size - 1
            )
            if (
                collectives < operation.number
                or operation.peer == rank
                or is_only_source
            ):
                return (
                    f"waits for rank {rank}, which has exited or destroyed the group; "
                    "look for its last message"
                )
        return None

    def close(self) -> None:
        """Waits for its pending calls, except for receives."""
        if not self.comm:
            return
        for operation in pending_of(self):
            operation.cancel(
                f"icc: {operation.name} was pending when its group was destroyed"
            )
            while not operation.test(SLICE):
                operation.check()
        self._leave()

    def abort(self) -> None:
        if not self.comm:
            return
        for operation in pending_of(self):
            operation.give_up(
                f"icc: {operation.name} was pending when its group was aborted"
            )
        self._leave()

    def disown(self) -> None:
        """In a forked process, which does not inherit MPI's shared memory."""
        self.comm, self.failure = 0, FORKED

    def _leave(self) -> None:
        atexit.unregister(self._leave_at_exit)
        self.failure = "icc: this group has been destroyed; make another"
        count = ctypes.c_long(self.collectives)
        for rank, world_rank in enumerate(self.members.world_ranks):
            stays = rank != self.rank and rank not in self._departures
            if stays and (
                request := self._start_notice(native.SEND, count, world_rank)
            ):
                native.free(request)
                abandon(count)
        comm, self.comm = self.comm, 0
        native.free_comm(comm)

    def _leave_at_exit(self) -> None:
        if os.getpid() == self.members.job.process:
            (self.abort if hasattr(sys, "last_value") else self.close)()

    def _start_notice(self, kind: int, count: ctypes.c_long, peer: int) -> int:
        address, job = ctypes.addressof(count), self.members.job
        call = kind, address, address, ctypes.sizeof(count), self.members.tag, peer
        request: int = native.start(pack_call(job.comm, 0, *call))
        return max(0, request)

    def _look_for_departures(self) -> None:
        with self._looking:
            count = ctypes.c_long()
            while request := self._start_notice(
                native.RECEIVE, count, native.ANY_SOURCE
            ):
                native.cancel(request)
                while (source := native.wait(request, SLICE)) == native.PENDING:
                    pass
                native.free(request)
                if source not in self.members.world_ranks:
                    return
                rank = self.members.world_ranks.index(source)
                self._departures[rank] = time.monotonic(), count.value
