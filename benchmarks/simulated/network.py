"""A simulated network: its shape, and its description for SimGrid."""

import math
from collections import Counter
from dataclasses import dataclass

MAX_RANKS = 1024
MAX_NODES = 4096
DEFAULT_BANDWIDTH = 12.5e9
DEFAULT_LATENCY = 100e-9
MESSAGE_OVERHEAD = 0.5e-6
BANDWIDTH_IN_NODE = 25e9


@dataclass(frozen=True)
class Network:
    """The nodes count along the last side first. Behind a switch there is one side."""

    name: str
    sides: tuple[int, ...]
    node_of_rank: tuple[int, ...]
    is_placed: bool
    bandwidth: float
    latency: float

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]

    @property
    def ranks(self) -> int:
        return len(self.node_of_rank)

    def platform(self) -> str:
        """SimGrid's platform file."""
        cores = max(Counter(self.node_of_rank).values())
        attributes = {
            "id": "network",
            "prefix": "node",
            "suffix": "",
            "radical": f"0-{math.prod(self._extent()) - 1}",
            "speed": "1Gf",
            "core": cores,
            "bw": f"{self.bandwidth}Bps",
            "lat": f"{self.latency}s",
            "sharing_policy": "SPLITDUPLEX",
            "loopback_bw": f"{BANDWIDTH_IN_NODE if cores > 1 else 1e12}Bps",
            "loopback_lat": "0s",
        }
        # SimGrid would link a node to itself for each side of 1.
        lengths = ",".join(str(side) for side in reversed(self._extent()) if side > 1)
        if self.kind in ("mesh", "torus") and lengths:
            attributes |= {"topology": "TORUS", "topo_parameters": lengths}
        cluster = " ".join(f'{key}="{value}"' for key, value in attributes.items())
        return (
            '<?xml version="1.0"?>\n'
            '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><cluster {cluster}/></platform>\n'
        )

    def host_file(self) -> str:
        """The node of each rank, one a line."""
        lines = []
        for node in self.node_of_rank:
            host = 0
            for coordinate, length in zip(self._coordinates(node), self._extent()):
                host = host * length + coordinate
            lines.append(f"node{host}\n")
        return "".join(lines)

    def placement_file(self) -> str:
        rows = enumerate(map(self._coordinates, self.node_of_rank))
        return "".join(f"{rank} {' '.join(map(str, at))}\n" for rank, at in rows)

    def tuning_file(self) -> str:
        return (
            "version = 1\n"
            f"bandwidth = {self.bandwidth:.0f}\n"
            f"hop_delay = {self.latency}\n"
        )

    def _coordinates(self, node: int) -> list[int]:
        return [
            node // math.prod(self.sides[axis + 1 :]) % side
            for axis, side in enumerate(self.sides)
        ]

    def _extent(self) -> tuple[int, ...]:
        # SimGrid has no mesh. In the corner of a larger torus, no shortest route wraps round.
        if self.kind == "mesh":
            return tuple(2 * side - 1 for side in self.sides)
        return self.sides
