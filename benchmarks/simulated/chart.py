"""Plots time and speed-up against length, with a column for each collective."""

import math
from collections.abc import Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from network import Network
from results import Cell, show_length, title

_MAX_COLUMNS = 4
_MAX_TICKS = 6


def _series(values: Iterable[float | None], scale: float = 1) -> list[float]:
    return [value * scale if value else math.nan for value in values]


def _draw_collective(time: Axes, speedup: Axes, cells: list[Cell]) -> None:
    lengths = [cell.length for cell in cells]
    curves: list[tuple[str, list[float | None], str, str]] = [
        ("best host model", [cell.best_seconds for cell in cells], "s-", "tab:orange"),
        ("iCC", [cell.icc.seconds for cell in cells], "o-", "tab:blue"),
        ("physical bound", [cell.bound for cell in cells], ".--", "grey"),
    ]
    for label, seconds, style, colour in curves:
        time.plot(lengths, _series(seconds, 1e6), style, color=colour, label=label)
    time.set(title=cells[0].collective, yscale="log", ylabel="simulated time (µs)")
    time.yaxis.set_major_formatter("{x:g}")
    time.legend()

    speedup.axhline(1, color="tab:orange")
    speedup.plot(lengths, _series(cell.speedup for cell in cells), "o-")
    highest = max(1, *(cell.speedup or 0 for cell in cells))
    speedup.set(xlabel="length", ylabel="iCC's speed-up", ylim=(0, 1.15 * highest))

    ticks = lengths[:: math.ceil(len(lengths) / _MAX_TICKS)]
    for axes in (time, speedup):
        axes.set_xscale("log", base=2)
        axes.set_xticks(ticks, [show_length(tick) for tick in ticks])
        axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
        axes.grid(alpha=0.3)


def draw(network: Network, cells: list[Cell], path: Path) -> None:
    names = list(dict.fromkeys(cell.collective for cell in cells))
    columns = min(len(names), _MAX_COLUMNS)
    bands = math.ceil(len(names) / columns)
    figure = Figure(figsize=(max(4.8 * columns, 7), 6.4 * bands), layout="constrained")
    figure.suptitle(title(network))
    grid = figure.add_gridspec(2 * bands, columns, height_ratios=[3, 2] * bands)
    for index, name in enumerate(names):
        band, column = divmod(index, columns)
        _draw_collective(
            figure.add_subplot(grid[2 * band, column]),
            figure.add_subplot(grid[2 * band + 1, column]),
            [cell for cell in cells if cell.collective == name],
        )
    figure.savefig(path)
