#!/usr/bin/python3 -B
"""Compares iCC with SimGrid's models of MPI libraries on a simulated network."""

import os
import shlex
import signal
import sys
import threading
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from flags import IN_BLOCKS, parse_flags
from planner import bounds
from platform_files import write_launcher
from programs import Missing, Programs, find_programs
from results import Cell, as_csv, as_json, as_table
from smpi import ICC, Simulator

_ELEMENT_BYTES = 8


class Progress:
    """Counts finished calls on stderr."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._start = time.monotonic()
        self._lock = threading.Lock()

    def advance(self, who: str, collective: str) -> None:
        with self._lock:
            self._done += 1
            elapsed = time.monotonic() - self._start
            line = f"[{self._done}/{self._total}] {elapsed:.0f} s: {collective}, {who}"
            if sys.stderr.isatty():
                line = "\r\033[K" + (line if self._done < self._total else "")
            else:
                line += "\n"
            print(line, end="", file=sys.stderr, flush=True)


def _calls(collective: str, flags: Namespace) -> dict[int, int]:
    """Each call's count and its vector's length. Every block has an element or more."""
    blocks = flags.network.ranks if collective in IN_BLOCKS else 1
    grain = blocks * _ELEMENT_BYTES
    counts = sorted({max(size // grain, 1) for size in flags.sizes})
    return {count: count * grain for count in counts}


def _compare(
    programs: Programs, flags: Namespace, settings: dict[str, str]
) -> list[Cell]:
    calls = {collective: _calls(collective, flags) for collective in flags.collectives}
    least = {
        name: bounds(programs.plan, flags.network, name, list(lengths.values()))
        for name, lengths in calls.items()
    }
    libraries = [ICC, *flags.hosts]
    progress = Progress(len(libraries) * sum(map(len, calls.values())))
    simulator = Simulator(
        programs, flags.network, settings, flags.timeout, progress.advance
    )
    print(f"Simulating {flags.network} with {', '.join(libraries)}", file=sys.stderr)
    with ThreadPoolExecutor(flags.jobs) as pool:
        try:
            runs = {
                (who, name): pool.submit(simulator.measure, who, name, list(counts))
                for who in libraries
                for name, counts in calls.items()
            }
            timings = {key: run.result() for key, run in runs.items()}
        finally:
            simulator.cancel()
    for warning in sorted(simulator.warnings):
        print(warning, file=sys.stderr)
    return [
        Cell(
            name,
            length,
            bound,
            timings[ICC, name][index],
            {host: timings[host, name][index] for host in flags.hosts},
        )
        for name, lengths in calls.items()
        for index, (length, bound) in enumerate(zip(lengths.values(), least[name]))
    ]


def main() -> None:
    programs = find_programs()
    flags = parse_flags(programs)
    if flags.write_platform:
        launcher = write_launcher(flags.network, flags.hosts[0], flags.write_platform)
        print(
            f"Wrote {flags.network}. To use it: {shlex.quote(str(launcher))} PROGRAM [ARGUMENT...]"
        )
        return
    settings = {k: v for k, v in os.environ.items() if k.startswith("ICC_")}
    if flags.placement:
        settings["ICC_PLACEMENT"] = str(flags.placement)
    if flags.algorithm:
        settings["ICC_ALGORITHM"] = flags.algorithm
    cells = _compare(programs, flags, settings)
    print(as_table(flags.network, cells), flush=True)
    if any(cell.icc.failure for cell in cells):
        sys.exit("icc-mesh: iCC did not complete every call, so no file was written")
    if flags.json:
        flags.json.write_text(as_json(flags.network, settings, cells))
    if flags.csv:
        flags.csv.write_text(as_csv(flags.network, cells))
    if flags.plot:
        from chart import draw  # Only a plot needs Matplotlib.

        draw(flags.network, cells, flags.plot)
    for path in (flags.json, flags.csv, flags.plot):
        if path:
            print(f"Wrote {path}")


if __name__ == "__main__":
    # The simulations have sessions of their own, so they must be stopped from here.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("\nicc-mesh: interrupted")
    except (OSError, ValueError, Missing) as failure:
        sys.exit(f"icc-mesh: {failure}")
