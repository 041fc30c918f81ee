"""A simulated network: its shape, its description for SimGrid, and what its links allow."""

import math
import re
from dataclasses import dataclass

MAX_RANKS = 1024
DEFAULT_BANDWIDTH = 12.5e9
DEFAULT_LATENCY = 100e-9
MESSAGE_OVERHEAD = 0.5e-6
BANDWIDTH_IN_NODE = 25e9

FORMS = "mesh:RxC, torus:RxC, flat:N or nodes:NxC (N nodes of C ranks)"


@dataclass(frozen=True)
class Cut:
    """Divides the nodes in two: `inside` of them, with rank 0's, and the rest."""

    inside: int
    links: int


@dataclass(frozen=True)
class Network:
    """A flat network has a row for each node and one column."""

    kind: str
    rows: int
    columns: int
    bandwidth: float = DEFAULT_BANDWIDTH
    latency: float = DEFAULT_LATENCY

    def __str__(self) -> str:
        if self.kind == "flat":
            return f"flat:{self.rows}"
        return f"{self.kind}:{self.rows}x{self.columns}"

    @property
    def ranks(self) -> int:
        return self.rows * self.columns

    @property
    def is_switched(self) -> bool:
        return self.kind in ("flat", "nodes")

    @property
    def icc_topology(self) -> str:
        return {"flat": "flat", "nodes": "auto"}.get(self.kind, str(self))

    def platform(self) -> str:
        """SimGrid's platform file."""
        width, height = self._extent()
        in_node = BANDWIDTH_IN_NODE if self.kind == "nodes" else 1e12
        attributes = {
            "id": "network",
            "prefix": "node",
            "suffix": "",
            "radical": f"0-{width * height - 1}",
            "speed": "1Gf",
            "core": self.columns if self.is_switched else 1,
            "bw": f"{self.bandwidth}Bps",
            "lat": f"{self.latency}s",
            "sharing_policy": "SPLITDUPLEX",
            "loopback_bw": f"{in_node}Bps",
            "loopback_lat": "0s",
        }
        if not self.is_switched:
            attributes |= {"topology": "TORUS", "topo_parameters": f"{width},{height}"}
        cluster = " ".join(f'{key}="{value}"' for key, value in attributes.items())
        return (
            '<?xml version="1.0"?>\n'
            '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><cluster {cluster}/></platform>\n'
        )

    def host_file(self) -> str:
        """The node of each rank, one a line."""
        width = self._extent()[0]
        seats = (divmod(rank, self.columns) for rank in range(self.ranks))
        return "".join(f"node{row * width + column % width}\n" for row, column in seats)

    def bound(self, collective: str, length: int) -> float:
        """Seconds that no algorithm can beat. docs/simulation.md gives the argument."""
        crossings = [
            self._bytes_across(cut, collective, length) / (cut.links * self.bandwidth)
            for cut in self._cuts()
        ]
        return max([self._diameter() * self.latency, *crossings])

    def _extent(self) -> tuple[int, int]:
        if self.is_switched:
            return 1, self.rows
        # SimGrid has no mesh. In one quarter of a torus, no shortest route wraps round.
        scale = 2 if self.kind == "mesh" else 1
        return scale * self.columns, scale * self.rows

    def _diameter(self) -> int:
        if self.is_switched:
            return 2 if self.rows > 1 else 0
        if self.kind == "torus":
            return self.rows // 2 + self.columns // 2
        return self.rows - 1 + self.columns - 1

    def _cuts(self) -> list[Cut]:
        if self.is_switched:
            return [Cut(inside=1, links=1)] if self.rows > 1 else []
        ways = 2 if self.kind == "torus" else 1
        sides = [side for side in (self.rows, self.columns) if side > 1]
        cuts = [Cut(inside=1, links=ways * len(sides))]
        for side in sides:
            lines = self.ranks // side
            cuts.append(Cut(inside=side // 2 * lines, links=ways * lines))
        return cuts

    def _bytes_across(self, cut: Cut, collective: str, length: int) -> float:
        """What has to cross the cut in its busier direction."""
        nodes = self.rows if self.is_switched else self.ranks
        near = cut.inside / nodes
        far = 1 - near
        if collective in ("bcast", "reduce", "allreduce"):
            return length
        if collective == "alltoall":
            return length * self.ranks * near * far
        # The far side is never the smaller one.
        return length * far


def squarest(kind: str, ranks: int) -> Network:
    """The most compact network of this kind that has so many ranks."""
    if kind == "flat":
        return Network(kind, ranks, 1)
    rows = max(d for d in range(1, math.isqrt(ranks) + 1) if ranks % d == 0)
    return Network(kind, rows, ranks // rows)


def parse_network(text: str, ranks: int | None) -> Network:
    """Raises a ValueError that says what would fit."""
    if ranks is not None and not 2 <= ranks <= MAX_RANKS:
        raise ValueError(f"--ranks takes 2 to {MAX_RANKS}, not {ranks}")
    match = re.fullmatch(r"(mesh|torus|flat|nodes):(\d+)(?:x(\d+))?", text.lower())
    if not match:
        raise ValueError(f"'{text}' is not a topology; write {FORMS}, such as mesh:8x8")
    network = Network(match[1], int(match[2]), int(match[3] or 1))
    fitting = squarest(network.kind, ranks or min(max(network.ranks, 2), MAX_RANKS))
    if (network.kind == "flat") == bool(match[3]):
        problem = "has the wrong number of dimensions"
    elif not 2 <= network.ranks <= MAX_RANKS:
        problem = f"has {network.ranks} ranks, and a run takes 2 to {MAX_RANKS}"
    elif ranks not in (None, network.ranks):
        problem = f"has {network.ranks} ranks, not the {ranks} of --ranks"
    else:
        return network
    raise ValueError(f"{text} {problem}; {fitting} would fit")
