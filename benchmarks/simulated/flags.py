"""The command line of icc-mesh."""

import argparse
import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from network import DEFAULT_BANDWIDTH, DEFAULT_LATENCY
from planner import read_network, read_version
from programs import Programs
from results import show_length
from smpi import HOSTS

WHOLE_VECTOR = ("bcast", "reduce", "allreduce")
IN_BLOCKS = ("allgather", "reduce_scatter_block", "gather", "scatter", "alltoall")

# One process holds the vectors of all ranks.
_MAX_TOTAL_BYTES = 2 << 30
_MAX_SIZES = 256
_PICTURES = (".png", ".svg", ".pdf")

_SIZE_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: 1024**power
    for power, prefix in enumerate("kmg", 1)
    for suffix in ("", "b", "ib")
}
# A capital B is a byte and a small one a bit.
_RATE_UNITS = {"": 1.0} | {
    prefix + unit + per_second: scale / bits
    for prefix, scale in {"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}.items()
    for unit, bits in (("B", 1), ("b", 8), ("bit", 8))
    for per_second in ("/s", "ps")
}
_PER_SECOND = {"": 1, "s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def _split_unit(text: str) -> tuple[float, str]:
    """Text that has no number gives one that is outside every range."""
    match = re.fullmatch(r"(\d*\.?\d+(?:[eE][-+]?\d+)?) *(\S*)", text.strip())
    return (float(match[1]), match[2]) if match else (-1, "")


def _reject(text: str, wanted: str) -> argparse.ArgumentTypeError:
    return argparse.ArgumentTypeError(f"'{text}' is not {wanted}")


def _bandwidth(text: str) -> float:
    number, unit = _split_unit(text)
    if unit not in _RATE_UNITS or not 1e6 <= number * _RATE_UNITS[unit] <= 1e13:
        raise _reject(
            text, "a rate from 1MB/s to 10TB/s, such as 12.5GB/s or 100Gbit/s"
        )
    return number * _RATE_UNITS[unit]


def _latency(text: str) -> float:
    number, unit = _split_unit(text)
    if unit not in _PER_SECOND or not 0 <= number / _PER_SECOND[unit] <= 1e-4:
        raise _reject(text, "a time from 0 to 100us, such as 100ns")
    return number / _PER_SECOND[unit]


def _sizes(text: str) -> list[int]:
    sizes = []
    for word in text.split(","):
        number, unit = _split_unit(word.lower())
        if unit not in _SIZE_UNITS or not 1 <= number * _SIZE_UNITS[unit] < 2**63:
            raise _reject(word, "a length, such as 16, 64k or 1MiB")
        sizes.append(int(number * _SIZE_UNITS[unit]))
    if len(sizes) > _MAX_SIZES:
        raise argparse.ArgumentTypeError(f"give at most {_MAX_SIZES} lengths")
    return sizes


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1_000_000:
        raise _reject(text, "a whole number from 1 to 1000000")
    return int(text)


def _some_of(valid: tuple[str, ...]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name.strip() for name in text.lower().split(",")]
        if names == ["all"]:
            return list(valid)
        for name in names:
            if name not in valid:
                raise _reject(name, f"one of {', '.join(valid)}, or all")
        return list(dict.fromkeys(names))

    return parse


def _path(text: str) -> Path:
    """Bazel runs the program far from the user's directory."""
    directory = os.environ.get("BUILD_WORKING_DIRECTORY", ".")
    directory = os.environ.get("BAZELW_CALLER_DIRECTORY", directory)
    return Path(directory, text).absolute()


def _output(text: str) -> Path:
    path = _path(text)
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise _reject(str(path), "a file that can be written; name another")
    return path


def _picture(text: str) -> Path | None:
    if text == "none":
        return None
    if not text.lower().endswith(_PICTURES):
        raise _reject(text, f"'none' or a name that ends in {', '.join(_PICTURES)}")
    if not find_spec("matplotlib"):
        raise argparse.ArgumentTypeError("install python3-matplotlib, or give 'none'")
    return _output(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="icc-mesh",
        usage="icc-mesh [FLAG...]   (--help lists them)",
        description="Compares iCC with models of four MPI libraries on a simulated network.",
        allow_abbrev=False,
    )

    def add(
        flag: str,
        value: str,
        parse: Callable[[str], object],
        default: str | None,
        meaning: str,
    ) -> None:
        meaning += f" (default: {default})".replace("%", "%%") if default else ""
        parser.add_argument(
            flag, metavar=value, type=parse, default=default, help=meaning
        )

    collectives = WHOLE_VECTOR + IN_BLOCKS
    bandwidth, latency = f"{DEFAULT_BANDWIDTH / 1e9:g}", f"{DEFAULT_LATENCY * 1e9:g}"
    add(
        "--topology",
        "SHAPE",
        str,
        "mesh:8x8",
        "as ICC_TOPOLOGY, such as torus:4x4x8, mesh:4x4/8, flat:60 or nodes:16x8",
    )
    add(
        "--ranks",
        "N",
        _positive,
        None,
        "how many there are, if the topology does not say",
    )
    add(
        "--placement",
        "FILE",
        _path,
        os.environ.get("ICC_PLACEMENT") or None,
        "each rank's or host's coordinates",
    )
    add("--bandwidth", "RATE", _bandwidth, f"{bandwidth}GB/s", "of a link, each way")
    add("--latency", "TIME", _latency, f"{latency}ns", "of a link")
    listing = ", ".join(collectives)
    add("--collectives", "LIST", _some_of(collectives), "bcast,allreduce", listing)
    add("--sizes", "LIST", _sizes, "16,1k,64k,1MiB", "bytes in the whole vector")
    add("--algorithm", "RULES", str, None, "forces iCC's, as ICC_ALGORITHM does")
    add("--hosts", "LIST", _some_of(HOSTS), "all", ", ".join(HOSTS))
    add("--json", "FILE", _output, None, "writes the results as JSON")
    add("--csv", "FILE", _output, None, "writes the results as CSV")
    add(
        "--plot",
        "FILE",
        str,
        None,
        "PNG, SVG, PDF or none (default: mesh-8x8.png, say)",
    )
    add(
        "--write-platform",
        "DIRECTORY",
        _path,
        None,
        "only writes the network there, for your own programs",
    )
    add("--jobs", "N", _positive, "2", "simulations at a time")
    add("--timeout", "SECONDS", _positive, "1800", "of real time for each simulation")
    parser.add_argument(
        "--version",
        action="store_true",
        help="prints the versions of iCC and of its host MPI",
    )
    return parser


def parse_flags(programs: Programs) -> argparse.Namespace:
    """The flags, and the `network` that they describe. Exits if they are wrong."""
    parser = _parser()
    flags = parser.parse_args()
    if flags.version:
        print(read_version(programs.plan), end="")
        parser.exit()
    # A simulation runs in a directory of its own.
    if tuning := os.environ.get("ICC_TUNING", "").strip():
        os.environ["ICC_TUNING"] = str(_path(tuning))
    try:
        network = flags.network = read_network(programs.plan, flags)
        if flags.write_platform:
            return flags
        programs.require_simulator()
        flags.plot = _picture(flags.plot or re.sub("[:/]", "-", f"{network}.png"))
    except ValueError as error:
        parser.error(str(error))
    except argparse.ArgumentTypeError as error:
        parser.error(f"argument --plot: {error}")
    longest = _MAX_TOTAL_BYTES // network.ranks
    if max(flags.sizes) > longest:
        parser.error(
            f"length times ranks may be at most {show_length(_MAX_TOTAL_BYTES)}; "
            f"on {network}, --sizes up to {show_length(longest)} would fit"
        )
    return flags
