"""Calls that have started and not ended, and the thread that ends those that nobody waits for."""

import atexit
import os
import threading
import time
import traceback
from collections.abc import Callable
from typing import Protocol

from . import native

# Python looks for Ctrl-C between two waits of so many microseconds.
SLICE = 50_000


class Owner(Protocol):
    def reason_to_give_up(self, operation: "Operation") -> str | None: ...

    def fail(self, message: str) -> None: ...


class Operation:
    """One call of PyTorch's, which may be several of iCC's."""

    def __init__(
        self,
        owner: Owner,
        name: str,
        requests: list[int],
        finish: Callable[[], object],
        seconds: float,
    ) -> None:
        """`finish` runs if it succeeds, and keeps the buffers alive until then."""
        self.owner, self.name, self.seconds = owner, name, seconds
        self.started = time.monotonic()
        self.number = 0  # Of a collective among its group's.
        self.peer: int | None = None  # Of a message.
        self.is_receive = False
        self.source = 0
        self.is_over = False
        self.error: str | None = None
        self._why_cancelled: str | None = None
        self._requests = requests
        self._finish: Callable[[], object] | None = finish
        self._callbacks: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    def enlist(self) -> None:
        """Once its fields are set."""
        _unfinished[self] = None
        for request in self._requests:
            _pending[request] = self
        if not self._requests:
            self._end(None)

    def test(self, microseconds: int = 0) -> bool:
        for request in self._requests[:]:
            outcome = native.wait(request, microseconds)
            if outcome == native.PENDING:
                break
            self._collect(request, outcome)
        return self.is_over

    def wait(self, seconds: float | None = None) -> None:
        if seconds is not None:
            self.started, self.seconds = time.monotonic(), seconds
        while not self.test(SLICE):
            self.check()
            time.sleep(0)  # Another thread may be finishing it.
        if self.error is not None:
            raise RuntimeError(self.error)

    def when_over(self, callback: Callable[[], None]) -> None:
        # A callback that starts a call may wait for its future, which only this thread could end.
        while threading.current_thread() is _thread and not self.test(SLICE):
            self.check()
        with self._lock:
            requests = None if self.is_over else self._requests[:]
            if requests is not None:
                self._callbacks.append(callback)
        if requests is None:
            callback()
        elif requests and not self.test():
            native.hurry(requests[-1])

    def check(self) -> None:
        """Gives up if it is time to."""
        if not self.is_over and (reason := self.owner.reason_to_give_up(self)):
            self.give_up(f"icc: {self.name} {reason}")

    def cancel(self, message: str) -> bool:
        """Only a receive that no message has matched can be cancelled."""
        self._why_cancelled = message
        if not (self.is_receive and any(map(native.cancel, self._requests[:]))):
            return False
        while not self.test(SLICE):
            time.sleep(0)
        return True

    def give_up(self, message: str) -> None:
        if self.cancel(message) or self.test():
            return
        abandon(self._finish)
        for request in self._requests[:]:
            _pending.pop(request, None)
            native.free(request)
        self.owner.fail(message)
        self._end(message)

    def _collect(self, request: int, outcome: int) -> None:
        error = native.latest_error() if outcome == native.FAILED else None
        if outcome == native.CANCELLED:
            error = self._why_cancelled
        with self._lock:
            if _pending.pop(request, None) is None:
                return
            self._requests.remove(request)
            self.source = outcome
            self.error = self.error or error
            is_last = not self._requests
        native.free(request)
        if is_last:
            self._end(self.error)

    def _end(self, error: str | None) -> None:
        with self._lock:
            finish, self._finish = self._finish, None
        if finish is None:
            return
        try:
            if error is None:
                finish()
        except BaseException as failure:
            error = f"icc: {self.name} could not be finished: {failure!r}"
            raise
        finally:
            with self._lock:
                self.error, self.is_over = error, True
            _unfinished.pop(self, None)
            while self._callbacks:
                self._callbacks.pop(0)()


_pending: dict[int, Operation] = {}
# In order of starting. One stays here while its results are copied back.
_unfinished: dict[Operation, None] = {}
_abandoned: list[object] = []


def abandon(buffers: object) -> None:
    """For a call that may never end. iCC may yet use its buffers, so they are never freed."""
    _abandoned.append(buffers)
    native.skip_finalize()


def pending_of(owner: Owner) -> list[Operation]:
    return [each for each in list(_unfinished) if each.owner is owner]


def _run_in_background() -> None:
    next_check = 0.0
    while (request := native.advance()) >= 0:
        try:
            if operation := _pending.get(request):
                operation.test()
            if request == 0 or time.monotonic() > next_check:
                next_check = time.monotonic() + 0.25
                for operation in list(_pending.values()):
                    if not operation.test():
                        operation.check()
        except Exception:  # noqa: BLE001 (Other calls still need this thread.)
            traceback.print_exc()
        operation = None


def _stop(process: int) -> None:
    if os.getpid() == process:
        native.stop()
        _thread.join()


_thread = threading.Thread(target=_run_in_background, name="icc_torch", daemon=True)


def start_background_thread() -> None:
    if _thread.ident is None:
        _thread.start()
        atexit.register(_stop, os.getpid())
