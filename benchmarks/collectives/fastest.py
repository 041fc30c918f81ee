#!/usr/bin/env python3
"""Prints iCC's speed-up over the fastest peer in each cell, from runs of icc-bench over several."""

import argparse
import statistics
from collections import defaultdict
from pathlib import Path

from result_files import read_run, size

Cell = tuple[str, int]
Speedups = dict[Cell, float]


def read_peers(paths: list[Path]) -> dict[str, Speedups]:
    """Each cell's median over a peer's runs."""
    runs: dict[str, dict[Cell, list[float]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for result in read_run(path)[1]:
            cell = result["collective"], result["bytes"]
            runs[path.name.split(".")[0]][cell].append(result["speedup"])
    if len({frozenset(cells) for cells in runs.values()}) != 1:
        raise ValueError("the peers were timed on different cells")
    return {
        peer: {cell: statistics.median(each) for cell, each in cells.items()}
        for peer, cells in runs.items()
    }


def print_summary(name: str, speedups: Speedups) -> None:
    call, length = min(speedups, key=speedups.__getitem__)
    mean = statistics.geometric_mean(speedups.values())
    print(
        f"| {name} | {mean:.2f} | {speedups[call, length]:.2f} ({call}, {size(length)}) |"
    )


def print_tables(peers: dict[str, Speedups]) -> None:
    # Times from different runs cannot be compared, so the fastest is the one that iCC leads least.
    cells = list(next(iter(peers.values())))
    fastest = {
        cell: min((each[cell], peer) for peer, each in peers.items()) for cell in cells
    }
    lengths = sorted({length for _, length in cells})
    print(f"| | {' | '.join(map(size, lengths))} |\n{'|---' * (len(lengths) + 1)}|")
    for call in dict.fromkeys(call for call, _ in cells):
        row = [fastest.get((call, length)) for length in lengths]
        texts = [f"{each[0]:.2f} {each[1]}" if each else "" for each in row]
        print(f"| {call} | {' | '.join(texts)} |")
    print("\n| Peer | Geometric mean | Worst cell |\n|---|---|---|")
    for peer, speedups in peers.items():
        print_summary(peer, speedups)
    print_summary("the fastest", {cell: each[0] for cell, each in fastest.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, help="each named PEER.json or PEER.RUN.json"
    )
    try:
        peers = read_peers(parser.parse_args().files)
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"{error!r}; name files that icc-bench wrote with the same flags")
    print_tables(peers)


if __name__ == "__main__":
    main()
