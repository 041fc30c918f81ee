"""The results of a simulated comparison, as a table, JSON and CSV."""

import csv
import io
import json
from dataclasses import dataclass
from statistics import geometric_mean

from network import MESSAGE_OVERHEAD, Network
from smpi import HOSTS, ICC, Timing

FORMAT = "icc-mesh"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Cell:
    """One collective at one length."""

    collective: str
    length: int
    bound: float | None
    icc: Timing
    hosts: dict[str, Timing]

    @property
    def best_host(self) -> str | None:
        times = {name: t.seconds for name, t in self.hosts.items() if t.seconds}
        return min(times, key=lambda name: times[name]) if times else None

    @property
    def best_seconds(self) -> float | None:
        return self.hosts[self.best_host].seconds if self.best_host else None

    @property
    def speedup(self) -> float | None:
        if self.best_seconds and self.icc.seconds:
            return self.best_seconds / self.icc.seconds
        return None

    def notes(self) -> list[str]:
        timings = {ICC: self.icc} | self.hosts
        return [f"{who} {t.failure}" for who, t in timings.items() if t.failure]

    def fields(self) -> dict[str, object]:
        return {
            "collective": self.collective,
            "bytes": self.length,
            "icc_seconds": self.icc.seconds,
            "algorithm": self.icc.algorithm,
            "composition": self.icc.composition,
            "best_host": self.best_host,
            "best_host_seconds": self.best_seconds,
            "speedup": self.speedup,
            "bound_seconds": self.bound,
            **{f"{h}_seconds": self.hosts.get(h, Timing()).seconds for h in HOSTS},
            "notes": "; ".join(self.notes()),
        }


def show_length(length: int) -> str:
    for unit, size in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if length % size == 0:
            return f"{length // size} {unit}"
    return f"{length} B"


def title(network: Network) -> str:
    return (
        f"Simulated {network}: {network.ranks} ranks, "
        f"links of {network.bandwidth / 1e9:g} GB/s and {network.latency * 1e9:g} ns"
    )


def _microseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e6:.2f}"


def as_table(network: Network, cells: list[Cell]) -> str:
    width = max(len("collective"), *(len(cell.collective) for cell in cells))
    row = f"{{:{width}}} {{:>9}} {{:>9}} {{:>10}} {{:8}} {{:>8}} {{:>9}}  {{}}".format
    headings = ("iCC", "best host", "model", "speed-up", "bound", "iCC's algorithm")
    lines = [
        title(network),
        "Times are simulated microseconds. The hosts are SimGrid's models of MPI libraries.",
        "",
        row("collective", "length", *headings),
    ]
    lines += [
        row(
            cell.collective,
            show_length(cell.length),
            _microseconds(cell.icc.seconds),
            _microseconds(cell.best_seconds),
            cell.best_host or "-",
            f"{cell.speedup:.2f}x" if cell.speedup else "-",
            _microseconds(cell.bound),
            cell.icc.algorithm or "-",
        )
        for cell in cells
    ]
    if speedups := [cell.speedup for cell in cells if cell.speedup]:
        mean, least = geometric_mean(speedups), min(speedups)
        lines += ["", f"Speed-up: geometric mean {mean:.2f}x, least {least:.2f}x"]
    lines += [
        f"Absent from {cell.collective} of {show_length(cell.length)}: {note}"
        for cell in cells
        for note in cell.notes()
    ]
    if any(host.failure for cell in cells for host in cell.hosts.values()):
        lines.append(
            "An absent host model is SimGrid's, and does not affect iCC's times."
        )
    return "\n".join(lines)


def _heading(network: Network) -> dict[str, object]:
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "simulated": True,
        "topology": str(network),
        "ranks": network.ranks,
        "bandwidth_bytes_per_second": network.bandwidth,
        "latency_seconds": network.latency,
        "overhead_seconds": MESSAGE_OVERHEAD,
    }


def as_json(network: Network, settings: dict[str, str], cells: list[Cell]) -> str:
    body = {"settings": settings, "cells": [cell.fields() for cell in cells]}
    return json.dumps(_heading(network) | body, indent=2) + "\n"


def as_csv(network: Network, cells: list[Cell]) -> str:
    rows = [_heading(network) | cell.fields() for cell in cells]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
