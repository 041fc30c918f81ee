"""Asks icc-plan what a topology means and what its links allow, so that the two never differ."""

import json
import math
import subprocess
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import Any

from network import MAX_NODES, MAX_RANKS, Network
from platform_files import write_platform


def _ask(plan: Path, flags: dict[str, object], settings: dict[str, str]) -> Any:
    """Raises a ValueError with icc-plan's complaint."""
    run = subprocess.run(
        [
            plan,
            "--json=-",
            *(f"--{name}={value}" for name, value in flags.items() if value),
        ],
        env=settings,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if run.returncode != 0:
        raise ValueError(run.stderr.strip().removeprefix("icc-plan: "))
    return json.loads(run.stdout)


def read_version(plan: Path) -> str:
    text = subprocess.check_output([plan, "--version"], text=True)
    return text.replace("icc-plan", "icc-mesh", 1)


def read_network(plan: Path, flags: Namespace) -> Network:
    """Raises a ValueError that says what would fit."""
    described = {
        "topology": flags.topology,
        "ranks": flags.ranks,
        "placement": flags.placement,
    }
    answer = _ask(plan, described | {"collective": "barrier"}, {})
    name, ranks, nodes = answer["topology"], answer["ranks"], math.prod(answer["sides"])
    if not 2 <= ranks <= MAX_RANKS or nodes > MAX_NODES:
        raise ValueError(
            f"{name} has {ranks} ranks on {nodes} nodes; use 2 to {MAX_RANKS} ranks, "
            f"on at most {MAX_NODES} nodes"
        )
    placed = answer["node_of_rank"]
    return Network(
        name,
        tuple(answer["sides"]),
        tuple(placed or (rank * nodes // ranks for rank in range(ranks))),
        placed is not None,
        flags.bandwidth,
        flags.latency,
    )


def bounds(
    plan: Path, network: Network, collective: str, lengths: list[int]
) -> list[float | None]:
    """The seconds that no algorithm can beat, if that is known."""
    with tempfile.TemporaryDirectory(prefix="icc-mesh-") as directory:
        settings = write_platform(network, Path(directory))
        call = {"collective": collective, "sizes": ",".join(map(str, lengths))}
        cells = _ask(plan, {"topology": network, **call}, settings)["cells"]
    return [cell["bound_seconds"] for cell in cells]
