#!/usr/bin/python3
"""Plots a two-rank run of icc-bench, and prints it in Markdown, with the limit that memcpy sets."""

import argparse
import ctypes
import os
import statistics
import time
from pathlib import Path

from matplotlib.figure import Figure
from result_files import Result, read_run, size

LONG_BYTES = 4 << 20
# The bytes that a call must write, as a share of the vector, for each of the two cores.
SHARE_WRITTEN = {
    "bcast": 0.5,
    "reduce": 0.5,
    "allreduce": 1.0,
    "allgather": 1.0,
    "reduce_scatter_block": 0.5,
    "gather": 0.5,
    "scatter": 0.5,
    "alltoall": 1.0,
}


def figure_of(result: Result, field: str) -> str:
    """A time or a ratio, with its spread if the file has one."""
    name = field.removesuffix("_seconds")
    value = result[field]
    text = f"{value:.2f}x" if name == field else f"{value * 1e6:.{2 + (value < 1e-6)}f}"
    spread = result.get(f"{name}_spread")
    return text if spread is None or result["rounds"] < 2 else f"{text} ±{spread:.0%}"


def print_group(group: str, results: list[Result]) -> None:
    columns = {
        "host_seconds": "Host (µs)",
        "icc_seconds": "iCC (µs)",
        "speedup": "Speed-up",
    }
    if results[0].get("repeated_seconds"):
        columns |= {
            "repeated_seconds": "Repeated (µs)",
            "over_repeated": "iCC / repeated",
        }
    print(f"Group: {group}\n\n| Call | Size | {' | '.join(columns.values())} |")
    print("|---" * (2 + len(columns)) + "|")
    for result in results:
        figures = " | ".join(figure_of(result, field) for field in columns)
        print(f"| {result['collective']} | {size(result['bytes'])} | {figures} |")
    mean = statistics.geometric_mean(result["speedup"] for result in results)
    worst = min(results, key=lambda result: float(result["speedup"]))
    print(
        f"\nGeometric mean speed-up: {mean:.2f}x. Worst cell: {figure_of(worst, 'speedup')}"
        f" ({worst['collective']}, {size(worst['bytes'])}).\n"
    )


def memcpy_seconds(length: int) -> float:
    """The median time of one core's copy from a buffer that has just been written."""
    source, target = (
        ctypes.create_string_buffer(length),
        ctypes.create_string_buffer(length),
    )
    times = []
    for value in range(15):
        ctypes.memset(source, value, length)
        start = time.perf_counter()
        ctypes.memmove(target, source, length)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_limits(results: list[Result]) -> None:
    print("| Collective | Size | iCC (µs) | memcpy (µs) |\n|---|---|---|---|")
    for result in results:
        name, length = result["collective"], result["bytes"]
        if length >= LONG_BYTES and name in SHARE_WRITTEN:
            limit = memcpy_seconds(int(length * SHARE_WRITTEN[name]))
            times = f"{result['icc_seconds'] * 1e6:.0f} | {limit * 1e6:.0f}"
            print(f"| {name} | {length >> 20} MiB | {times} |")


def plot(results: list[Result], host: str, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", yscale="log", title=f"iCC over {host}, two ranks"
    )
    for name in dict.fromkeys(result["collective"] for result in results):
        cells = [result for result in results if result["collective"] == name]
        axes.plot(
            [c["bytes"] for c in cells], [c["speedup"] for c in cells], "o-", label=name
        )
    lengths = sorted({result["bytes"] for result in results})
    axes.set_xticks(lengths, [f"{length:,}" for length in lengths])
    axes.set_yticks([1, 2, 4, 8, 16], ["1x", "2x", "4x", "8x", "16x"])
    axes.minorticks_off()
    axes.axhline(1, color="grey", linestyle=":")
    axes.set(xlabel="bytes", ylabel="speed-up")
    axes.legend(ncols=2, fontsize="small")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="the file that icc-bench --json or --csv wrote")
    parser.add_argument("plot", help="the picture to write")
    flags = parser.parse_args()
    started_in = os.environ.get("BUILD_WORKING_DIRECTORY", ".")
    directory = Path(os.environ.get("BAZELW_CALLER_DIRECTORY", started_in))
    try:
        setup, results = read_run(directory / flags.results)
        if setup["ranks"] != 2:
            parser.error("the limits hold for two ranks; run icc-bench with --ranks 2")
        groups: dict[str, list[Result]] = {}
        for result in results:
            groups.setdefault(result["group"], []).append(result)
        plot(groups.get("repeated", results), setup["host_mpi"], directory / flags.plot)
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(
            f"{error!r}; name a file of icc-bench's and a writable .png, .svg or .pdf"
        )
    for group, members in groups.items():
        print_group(group, members)
    print_limits(results)


if __name__ == "__main__":
    main()
