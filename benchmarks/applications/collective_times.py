"""Joins the logs that the timer leaves, one a rank, into the time that collectives took."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path


class BadLogs(Exception):
    pass


@dataclass
class CollectiveTimes:
    host_mpi: str = ""
    # The files that the ranks' calls went to.
    libraries: set[str] = field(default_factory=set)
    calls: Counter[str] = field(default_factory=Counter)
    nanoseconds: Counter[str] = field(default_factory=Counter)
    # Calls on inter-communicators, and requests that did not end in MPI_Wait.
    untimed: int = 0

    def add(self, records: tuple[str, ...]) -> None:
        """Adds one call, from each member's record of it."""
        names, entries, exits = zip(*map(str.split, records))
        if len(set(names)) > 1:
            raise BadLogs(f"the ranks disagree on a call: {', '.join(names)}")
        if "0" in entries:
            self.untimed += 1
            return
        self.calls[names[0]] += 1
        # Until the last rank enters, the others wait for the program and not for the library.
        self.nanoseconds[names[0]] += max(map(int, exits)) - max(map(int, entries))


def read_logs(directory: Path, ranks: int) -> CollectiveTimes:
    times = CollectiveTimes()
    by_members: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for rank in range(ranks):
        path = directory / str(rank)
        if not path.exists():
            raise BadLogs(f"the timer saw no collective on rank {rank}")
        heading, *sections = path.read_text().split("\nmembers")
        host, library = heading.splitlines()
        times.host_mpi = " ".join(host.replace("Version:", "").split())
        times.libraries.add(Path(library).name)
        for section in sections:
            members, *records = section.splitlines()
            by_members[tuple(members.split())].append(records)
    times.untimed = sum(map(len, by_members.pop((), [])))
    for group, logs in by_members.items():
        if len(logs) != len(group) or len(set(map(len, logs))) > 1:
            raise BadLogs(f"ranks {', '.join(group)} logged unequal numbers of calls")
        for call in zip(*logs):
            times.add(call)
    return times
