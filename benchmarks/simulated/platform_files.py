"""Writes what smpirun and iCC need in order to run a program on a network."""

import shlex
from pathlib import Path

from network import MESSAGE_OVERHEAD, Network

_OVERHEAD = f"0:{MESSAGE_OVERHEAD}:0"
_MODEL = {
    # Flows share links fairly, with none of the corrections that imitate TCP.
    "network/model": "CM02",
    "network/crosstraffic": "0",
    "network/TCP-gamma": "0",
    "surf/precision": "1e-12",
    # Only messages take time, so the result does not depend on the machine.
    "smpi/simulate-computation": "no",
    "smpi/host-speed": "1Gf",
    "smpi/wtime": "0",
    "smpi/os": _OVERHEAD,
    "smpi/ois": _OVERHEAD,
    "smpi/or": _OVERHEAD,
}

_LAUNCHER = """#!/bin/sh
# Runs a program that was built with smpicc on the simulated {network}.
# usage: run PROGRAM [ARGUMENT...]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
{exports}
# smpirun splits paths at spaces, so it gets copies of the two files.
copies=$(mktemp -d)
trap 'rm -rf "$copies"' EXIT
cp "$here/platform.xml" "$here/hosts" "$copies"
smpirun -platform "$copies/platform.xml" -hostfile "$copies/hosts" $(cat "$here/flags") "$@"
"""


def smpirun_flags(network: Network, host: str) -> list[str]:
    """All but those that name the platform and the host file."""
    model = _MODEL | {"smpi/coll-selector": host}
    return [
        *("-np", str(network.ranks), "--log=root.thresh:error"),
        *(f"--cfg={key}:{value}" for key, value in model.items()),
    ]


def write_platform(network: Network, directory: Path) -> dict[str, str]:
    """Returns the settings that name iCC's files."""
    (directory / "platform.xml").write_text(network.platform())
    (directory / "hosts").write_text(network.host_file())
    files = {"ICC_TUNING": ("tuning", network.tuning_file())}
    if network.is_placed:
        files["ICC_PLACEMENT"] = ("placement", network.placement_file())
    for name, text in files.values():
        (directory / name).write_text(text)
    return {key: str(directory / name) for key, (name, _) in files.items()}


def write_launcher(network: Network, host: str, directory: Path) -> Path:
    """Writes the platform, with its flags and a script that uses them."""
    directory.mkdir(parents=True, exist_ok=True)
    exports = [f"export ICC_TOPOLOGY={shlex.quote(network.name)}"]
    for key, path in write_platform(network, directory).items():
        exports.append(f'export {key}="${{{key}:-$here/{Path(path).name}}}"')
    (directory / "flags").write_text(" ".join(smpirun_flags(network, host)) + "\n")
    launcher = directory / "run"
    launcher.write_text(_LAUNCHER.format(network=network, exports="\n".join(exports)))
    launcher.chmod(0o755)
    return launcher
