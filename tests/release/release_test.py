#!/usr/bin/env python3
"""Installs iCC, and fails if a released symbol, file or algorithm name has gone or changed."""

import os
import subprocess
import unittest
from pathlib import Path

HERE = Path("tests/release")
PREFIX = Path(os.environ["TEST_TMPDIR"], "prefix")


def output_of(*command: str | Path, stdin: str = "") -> str:
    return subprocess.check_output(command, input=stdin, text=True)


def rows(path: Path) -> list[list[str]]:
    """The words of each line, less comments."""
    lines = [line.partition("#")[0].split() for line in path.read_text().splitlines()]
    return [words for words in lines if words]


def host_traits() -> list[str]:
    """The list symbols/LIBRARY.TRAIT.txt applies only over a host with that trait."""
    source = "#include <mpi.h>\nMPI_VERSION"
    text = output_of(os.environ["MPICC"], "-E", "-P", "-x", "c", "-", stdin=source)
    return [os.environ["FAMILY"], *(["mpi4"] if int(text.split()[-1]) >= 4 else [])]


def exports(library: Path) -> dict[str, str]:
    """Each symbol's kind: "function", or "data" and its bytes, which a program may have copied."""
    kinds = {}
    for line in output_of("readelf", "--dyn-syms", "--wide", library).splitlines():
        match line.split():
            case [_, _, size, kind, _, _, section, name] if section != "UND":
                known = {"FUNC": "function", "IFUNC": "function", "OBJECT": "data"}
                bytes_ = f" {size}" if kind == "OBJECT" else ""
                kinds[name.partition("@@")[0]] = known.get(kind, kind) + bytes_
    return kinds


class Release(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        output_of(Path(os.environ["INSTALLER"]).absolute(), PREFIX)

    def assert_none(self, problems: list[str]) -> None:
        if problems:
            self.fail("\n  ".join(["users rely on these, so restore them:", *problems]))

    def test_symbols_keep_their_names_and_kinds(self) -> None:
        traits = host_traits()
        problems = []
        for library in ("libicc", "libicc_ampi", "libicc_gmr", "libicc_mpi"):
            released = rows(HERE / f"symbols/{library}.txt")
            for trait in traits:
                if (path := HERE / f"symbols/{library}.{trait}.txt").exists():
                    released += rows(path)
            found = exports(PREFIX / f"lib/{library}.so.1")
            for name, *words in released:
                was, now = " ".join(words), found.get(name, "missing")
                if now != was:
                    problems.append(f"{library}: {name} was {was}, and is {now}")
        self.assert_none(problems)

    def test_files_keep_their_paths(self) -> None:
        paths = [PREFIX / path for (path,) in rows(HERE / "installed_files.txt")]
        # The documentation names this source, and this program under bazel-bin.
        paths += [Path("benchmarks/back_to_back.c"), Path("benchmarks/waiting")]
        self.assert_none([f"{path} is missing" for path in paths if not path.is_file()])

    def test_algorithms_can_be_forced_by_their_names(self) -> None:
        problems = []
        for name, *collectives in rows(HERE / "algorithms.txt"):
            for collective in collectives or ["allreduce"]:
                run = subprocess.run(
                    [
                        PREFIX / "bin/icc-plan",
                        "--topology=torus:4x4",
                        f"--collective={collective}",
                    ],
                    env={"ICC_ALGORITHM": name},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                if run.returncode != 0 or (
                    collectives and f"\n* {name} " not in run.stdout
                ):
                    problems.append(
                        f"{name} does not run for {collective}. {run.stderr}"
                    )
        self.assert_none(problems)


if __name__ == "__main__":
    unittest.main()
