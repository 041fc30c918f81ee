"""What an asynchronous call returns."""

import contextlib
import functools
import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist

from .operation import Operation

_search = threading.local()


class Work(dist.Work):  # type: ignore[misc]
    def __init__(self, operation: Operation, results: list[torch.Tensor]) -> None:
        super().__init__()
        self.operation, self.results = operation, results
        self.future: torch.Future | None = None

    def wait(self, timeout: timedelta | None = None) -> bool:
        self.operation.wait(timeout.total_seconds() if timeout else None)
        return True

    def get_future(self) -> torch.Future:
        if getattr(_search, "is_on", False):
            _search.found = self
            return torch.futures.Future()
        if self.future is None:
            operation, results = self.operation, self.results

            def outcome(_: object) -> list[torch.Tensor]:
                operation.wait()
                return results

            # set_exception would fail a future only for Python, and DDP waits in C++.
            ended = torch.futures.Future()
            self.future = ended.then(outcome)
            operation.when_over(functools.partial(ended.set_result, None))
        return self.future

    def is_completed(self) -> bool:
        return self.operation.test()

    def _source_rank(self) -> int:
        return self.operation.source

    def result(self) -> list[torch.Tensor]:
        return self.results


def _behind(holder: Any) -> Work | None:
    _search.is_on, _search.found = True, None
    try:
        with contextlib.suppress(RuntimeError):
            holder.get_future()
        found: Work | None = _search.found
        return found
    finally:
        _search.is_on, _search.found = False, None


def _forwarding(name: str) -> Callable[[Any], Any]:
    original = getattr(dist.Work, name)

    def query(holder: Any) -> Any:
        work = _behind(holder) if type(holder) is dist.Work else None
        return original(holder) if work is None else getattr(work, name)()

    return query


def forward_queries() -> None:
    """PyTorch hands out a Python backend's work in a holder that passes on only wait and
    get_future. So is_completed would never be true, and recv could not tell its source."""
    for name in "is_completed", "_source_rank", "result":
        setattr(dist.Work, name, _forwarding(name))
