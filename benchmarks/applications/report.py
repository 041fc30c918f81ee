"""The results of a comparison, as the JSON document and the table that the manual describes."""

import statistics
from typing import Any

from runs import Run

FORMAT_VERSION = 1
MEASURES = {"collectives": "Time in collectives", "wall": "Wall time"}

Json = dict[str, Any]


def spread(samples: list[float]) -> float | None:
    """Half the distance between the quartiles, as a share of the median."""
    if len(samples) < 2:
        return None
    low, middle, high = statistics.quantiles(samples, method="inclusive")
    return (high - low) / 2 / middle


def verdict(speedups: list[float]) -> str:
    if len(speedups) < 2:
        return "one pair"
    if min(speedups) > 1:
        return "faster"
    return "SLOWER" if max(speedups) < 1 else "unclear"


def compare(host: list[float], icc: list[float]) -> Json:
    speedups = [theirs / ours for theirs, ours in zip(host, icc, strict=True)]
    return {
        "host_seconds": statistics.median(host),
        "host_spread": spread(host),
        "icc_seconds": statistics.median(icc),
        "icc_spread": spread(icc),
        "speedup": statistics.median(host) / statistics.median(icc),
        "speedup_spread": spread(speedups),
        "verdict": verdict(speedups),
        "host_samples": host,
        "icc_samples": icc,
    }


def seconds(runs: list[Run], collective: str | None = None) -> list[float]:
    totals = [run.collectives.nanoseconds for run in runs]
    return [(each[collective] if collective else each.total()) / 1e9 for each in totals]


def result(name: str, host: list[Run], icc: list[Run]) -> Json:
    return {
        "application": name,
        "answers": {"host": host[0].answers, "icc": icc[0].answers},
        "calls": sum(
            n for call, n in host[0].collectives.calls.items() if call != "wait"
        ),
        "untimed_calls": host[0].collectives.untimed,
        "collectives": compare(seconds(host), seconds(icc)),
        "wall": compare(*([run.wall_seconds for run in runs] for runs in (host, icc))),
        "by_collective": {
            collective: {
                "calls": calls,
                "host_seconds": statistics.median(seconds(host, collective)),
                "icc_seconds": statistics.median(seconds(icc, collective)),
            }
            for collective, calls in host[0].collectives.calls.most_common()
        },
    }


def summary(results: list[Json], measure: str) -> Json:
    figures = [each[measure] for each in results]
    # One mean for the first pairs of all applications, one for the second, and so on.
    host, icc = (
        map(statistics.geometric_mean, zip(*(each[side] for each in figures)))
        for side in ("host_samples", "icc_samples")
    )
    worst = min(results, key=lambda each: float(each[measure]["speedup"]))
    return {
        "geometric_mean_speedup": statistics.geometric_mean(
            f["speedup"] for f in figures
        ),
        "geometric_mean_spread": spread([a / b for a, b in zip(host, icc)]),
        "worst": worst["application"],
        "worst_speedup": worst[measure]["speedup"],
    }


def document(setup: Json, results: list[Json]) -> Json:
    return {
        "format": "icc-applications",
        "format_version": FORMAT_VERSION,
        "setup": setup,
        "results": results,
        "summary": {measure: summary(results, measure) for measure in MEASURES},
    }


def plus_or_minus(share: float | None) -> str:
    return "±?" if share is None else f"±{share:.0%}"


def table(report: Json, measure: str) -> str:
    lines = [
        f"{MEASURES[measure]}:\n",
        "| Application | Calls | Host (ms) | iCC (ms) | Speed-up | iCC is |",
        "|---|---|---|---|---|---|",
    ]
    for each in report["results"]:
        figures = each[measure]
        cells = [each["application"], f"{each['calls']:,}"]
        for side in "host", "icc":
            margin = plus_or_minus(figures[f"{side}_spread"])
            cells.append(f"{figures[f'{side}_seconds'] * 1e3:,.1f} {margin}")
        margin = plus_or_minus(figures["speedup_spread"])
        cells += [f"{figures['speedup']:.2f}x {margin}", figures["verdict"]]
        lines.append(f"| {' | '.join(cells)} |")
    total = report["summary"][measure]
    lines.append(
        f"\nGeometric mean speed-up: {total['geometric_mean_speedup']:.2f}x"
        f" {plus_or_minus(total['geometric_mean_spread'])}."
        f" Worst: {total['worst_speedup']:.2f}x ({total['worst']})."
    )
    return "\n".join(lines)


def text(report: Json) -> str:
    """In Markdown."""
    setup = report["setup"]
    heading = [
        f"Host MPI: {setup['host_mpi']}",
        f"CPU: {setup['cpu']}",
        f"Ranks: {setup['ranks']}",
        f"Pairs of runs: {setup['pairs']}",
        *(f"Setting: {name}={value}" for name, value in setup["settings"].items()),
    ]
    if setup["oversubscribed"]:
        heading.append("Note: with more ranks than cores, times mostly show waiting.")
    for each in report["results"]:
        if untimed := each["untimed_calls"]:
            heading.append(
                f"Note: {each['application']} has {untimed:,} untimed calls."
            )
    return "\n\n".join(["\n".join(heading), *(table(report, m) for m in MEASURES)])
