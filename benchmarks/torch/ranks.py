"""What each rank of the PyTorch benchmark runs. Rank 0 prints the tables."""

import argparse
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import icc_torch  # noqa: F401
import torch
import torch.distributed as dist
from torch._C._distributed_c10d import Backend
from workloads import Run, collectives, ddp_step, tensor_parallel_token

TURN_SECONDS = 0.02
MOST_CALLS = 2000


class Finished(dist.Work):  # type: ignore[misc]
    def wait(self, _timeout: object = None) -> bool:
        return True


class DoesNothing(Backend):  # type: ignore[misc]
    """Its allreduce returns `result`."""

    def __init__(
        self, result: object, _store: object, rank: int, size: int, _timeout: object
    ) -> None:
        super().__init__(rank, size)
        self.result = result

    def allreduce(self, _tensors: object, _options: object) -> object:
        return self.result


def on_slowest_rank(seconds: float) -> float:
    value = torch.tensor(seconds, dtype=torch.float64)
    dist.all_reduce(value, dist.ReduceOp.MAX)
    return float(value)


def time_turn(run: Run, calls: int) -> float:
    dist.barrier()
    start = time.perf_counter()
    for _ in range(calls):
        run()
    return on_slowest_rank(time.perf_counter() - start) / calls


def by_turns(runs: list[Run], rounds: int, least_calls: int = 1) -> list[float]:
    """The median time of each."""
    for run in runs:
        time_turn(run, 2)
    counts = [
        min(MOST_CALLS, max(least_calls, int(TURN_SECONDS / time_turn(run, 2))))
        for run in runs
    ]
    turns = [list(map(time_turn, runs, counts)) for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*turns)]


def beside_gloo(
    make: Callable[[Any], Run], groups: list[Any], rounds: int, least_calls: int = 1
) -> list[float]:
    runs = [make(group) for group in groups]
    torch.testing.assert_close(*(run().clone() for run in runs))
    return by_turns(runs, rounds, least_calls)


def row(name: str, other: float, icc: float) -> str:
    return f"| {name} | {other * 1e6:.1f} | {icc * 1e6:.1f} | {other / icc:.2f} |"


def summary(name: str, speedups: list[float]) -> str:
    mean = statistics.geometric_mean(speedups)
    return f"{name}: geometric mean {mean:.2f}, worst {min(speedups):.2f}"


def report(sizes: list[int], rounds: int) -> Iterator[str]:
    groups = [dist.new_group(backend="gloo"), dist.group.WORLD]
    yield f"PyTorch {torch.__version__}, {dist.get_world_size()} ranks\n"
    yield "| Call | Gloo (µs) | iCC (µs) | Speed-up |\n|---|---|---|---|"
    allreduces: list[float] = []
    others: list[float] = []
    for name, make in collectives().items():
        for size in sizes:
            gloo, icc = beside_gloo(functools.partial(make, size), groups, rounds)
            (allreduces if name == "all_reduce" else others).append(gloo / icc)
            yield row(f"{name}, {size} B", gloo, icc)
    for name, make_whole in (
        ("DDP step", ddp_step),
        ("tensor-parallel token", tensor_parallel_token),
    ):
        yield row(name, *beside_gloo(make_whole, groups, rounds, least_calls=10))
    yield "\n" + summary("all_reduce", allreduces)
    yield summary("the other collectives", others)

    for name, result in ("none", None), ("work", Finished()):
        create = functools.partial(DoesNothing, result)
        dist.Backend.register_backend(name, create, devices=["cpu"])
        short = [dist.new_group(backend=name), dist.group.WORLD]
        runs = [collectives()["all_reduce"](64, group) for group in short]
        nothing, icc = by_turns(runs, 3 * rounds)
        yield (
            f"all_reduce of 64 B: {icc * 1e6:.1f} µs, or {icc / nothing:.2f} times the "
            f"{nothing * 1e6:.1f} µs of a backend that only returns {'a Work' if result else 'None'}"
        )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rounds", type=int)
    parser.add_argument("sizes", type=int, nargs="+")
    flags = parser.parse_args()
    dist.init_process_group("icc")
    for line in report(flags.sizes, flags.rounds):
        if dist.get_rank() == 0:
            print(line, flush=True)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
