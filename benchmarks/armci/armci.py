#!/usr/bin/env python3
"""Runs one ARMCI program over ARMCI-MPI's own GMR and over iCC's, in turns, and compares them."""

import argparse
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from typing import NamedTuple

# How each GMR starts its message about a range past the end of a slice.
ERROR_PREFIXES = {"stock": "ARMCI assert fail in gmr_", "iCC": "icc: gmr_"}

# Open MPI otherwise refuses root, and more ranks than cores. The user's own values win.
RELAXED_OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}

# Variables that change what is measured.
SETTINGS = ("ARMCI_", "ICC_", "MPIR_CVAR_", "OMPI_MCA_osc")


class Cell(NamedTuple):
    table: str
    call: str
    size: str


class Results:
    def __init__(self) -> None:
        self.seconds: dict[Cell, dict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self.skipped: dict[Cell, str] = {}

    def add(self, gmr: str, output: str) -> None:
        for line in output.splitlines():
            if line.count("\t") != 3:  # The host's own notices.
                print(line, file=sys.stderr)
                continue
            *key, value = line.split("\t")
            if value.startswith("skipped"):
                self.skipped[Cell(*key)] = value
            else:
                self.seconds[Cell(*key)][gmr].append(float(value))

    def cells(self, table: str) -> list[Cell]:
        return [cell for cell in [*self.seconds, *self.skipped] if cell.table == table]

    def median(self, cell: Cell, gmr: str) -> float:
        return statistics.median(self.seconds[cell][gmr])

    def speedup(self, cell: Cell) -> float:
        return self.median(cell, "stock") / self.median(cell, "iCC")


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="armci", description=__doc__)
    parser.add_argument(
        "--ranks", type=int, default=2, help="ranks to launch (default: 2)"
    )
    parser.add_argument(
        "--rounds", type=int, default=5, help="runs of each program (default: 5)"
    )
    parser.add_argument(
        "--timeout", type=int, default=300, help="seconds a run (default: 300)"
    )
    parser.add_argument(
        "--quick", action="store_true", help="one small size of each call"
    )
    # Bazel passes these.
    for flag in ["--mpiexec", "--stock", "--icc"]:
        parser.add_argument(flag, required=True, help=argparse.SUPPRESS)
    flags = parser.parse_args()
    for name, least in [("ranks", 2), ("rounds", 1), ("timeout", 1)]:
        if getattr(flags, name) < least:
            parser.error(f"--{name} must be at least {least}")
    return flags


def run(command: list[str], seconds: int) -> subprocess.CompletedProcess[str]:
    # Unlike subprocess's time-out, this first lets the launcher stop its ranks.
    done = subprocess.run(
        ["timeout", "--foreground", "--kill-after=5", str(seconds), *command],
        env={**RELAXED_OPEN_MPI, **os.environ},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode == 124:
        sys.exit(
            f"{done.stderr}armci: {' '.join(command)} took over {seconds} s; raise --timeout"
        )
    return done


def verify_gmr(gmr: str, program: str, seconds: int) -> None:
    # With no launcher, which could drop the last words of a rank that aborts.
    message = run([program, "overrun"], seconds).stderr
    if [name for name, words in ERROR_PREFIXES.items() if words in message] != [gmr]:
        sys.exit(f"{message}armci: {program} does not use the {gmr} GMR")


def measure(programs: dict[str, str], flags: argparse.Namespace) -> Results:
    results = Results()
    order = list(programs)
    for number in range(1, flags.rounds + 1):
        print(f"Round {number} of {flags.rounds}", file=sys.stderr)
        for job, ranks in [("transfers", flags.ranks), ("lookups", 1)]:
            for gmr in order:
                command = [flags.mpiexec, "-n", str(ranks), programs[gmr], job]
                done = run(command + ["--quick"] * flags.quick, flags.timeout)
                if done.returncode != 0:
                    sys.exit(
                        f"{done.stdout}{done.stderr}armci: {job} failed over the {gmr} GMR"
                    )
                results.add(gmr, done.stdout)
        order.reverse()
    return results


def print_table(results: Results, table: str, title: str) -> None:
    print(
        f"\n{title}\n{'call':<12}{'size':>14}{'stock (us)':>13}{'iCC (us)':>13}{'speed-up':>11}"
    )
    for cell in results.cells(table):
        if cell in results.skipped:
            figures = "  " + results.skipped[cell]
        else:
            figures = "".join(
                f"{1e6 * results.median(cell, gmr):13.3f}" for gmr in ERROR_PREFIXES
            )
            figures += f"{results.speedup(cell):10.2f}x"
        print(f"{cell.call:<12}{cell.size:>14}{figures}")


def print_report(results: Results, flags: argparse.Namespace) -> None:
    print(f"Ranks: {flags.ranks}\nRounds: {flags.rounds}")
    for name, value in sorted(os.environ.items()):
        if name.startswith(SETTINGS):
            print(f"Setting: {name}={value}")
    if flags.ranks > len(os.sched_getaffinity(0)):
        print(
            "Note: with more ranks than cores, times mostly show how each side waits."
        )

    print_table(results, "contiguous", "Contiguous transfers")
    cells = results.cells("contiguous")
    mean = statistics.geometric_mean(map(results.speedup, cells))
    worst = min(cells, key=results.speedup)
    print(f"\nGeometric mean speed-up: {mean:.2f}x")
    print(f"Worst cell: {results.speedup(worst):.2f}x ({worst.call}, {worst.size})")
    print_table(
        results, "other", "Strided transfers and fetch-and-add (outside the mean)"
    )
    print_table(results, "lookup", "Lookup of a random address (outside the mean)")
    print("\nEach program's GMR was verified. Every result was checked and is correct.")


def main() -> None:
    flags = parse_flags()
    programs = {"stock": flags.stock, "iCC": flags.icc}
    for gmr, program in programs.items():
        verify_gmr(gmr, program, flags.timeout)
    print_report(measure(programs, flags), flags)


if __name__ == "__main__":
    main()
