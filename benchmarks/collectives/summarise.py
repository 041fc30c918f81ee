#!/usr/bin/python3
"""Plots a two-rank run of icc-bench, and sets its long vectors beside the limit that memcpy sets."""

import argparse
import ctypes
import json
import os
import statistics
import time
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

Result = dict[str, Any]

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
    parser.add_argument("results", help="the file that icc-bench --json wrote")
    parser.add_argument("plot", help="the picture to write")
    flags = parser.parse_args()
    directory = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."))
    try:
        run = json.loads((directory / flags.results).read_text())
        if run["setup"]["ranks"] != 2:
            parser.error("the limits hold for two ranks; run icc-bench with --ranks 2")
        plot(run["results"], run["setup"]["host_mpi"], directory / flags.plot)
    except (OSError, ValueError, KeyError) as error:
        parser.error(
            f"{error!r}; name icc-bench's JSON file and a writable .png, .svg or .pdf"
        )
    print_limits(run["results"])


if __name__ == "__main__":
    main()
