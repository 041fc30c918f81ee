"""Reads the files that icc-bench writes."""

import csv
import json
from pathlib import Path
from typing import Any

Result = dict[str, Any]


def read_run(path: Path) -> tuple[dict[str, Any], list[Result]]:
    """The set-up and the results, from JSON or CSV."""
    text = path.read_text()
    if text.startswith("format_version,"):
        words = {"host_mpi", "cpu", "topology", "forced_algorithm"}
        words |= {"collective", "algorithm", "group"}
        rows = [
            {
                key: cell if key in words else json.loads(cell)
                for key, cell in row.items()
            }
            for row in csv.DictReader(text.splitlines())
        ]
        run: dict[str, Any] = rows[0] | {"setup": rows[0], "results": rows}
    else:
        run = json.loads(text)
    if run["format_version"] not in (1, 2):
        raise ValueError(f"version {run['format_version']} needs a newer summarise")
    return run["setup"], [{"group": "repeated"} | each for each in run["results"]]


def size(length: int) -> str:
    for shift, unit in (30, "GiB"), (20, "MiB"), (10, "KiB"):
        if length and length % (1 << shift) == 0:
            return f"{length >> shift} {unit}"
    return f"{length} B"
