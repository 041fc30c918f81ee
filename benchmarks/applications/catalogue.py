"""The applications, as Debian builds them, and how each is run."""

import os
from pathlib import Path

from runs import NUMBER, Application

# Bazel starts the program in its runfiles.
HERE = Path("benchmarks/applications").absolute()
INPUTS = HERE / "inputs"


def assignments(*names: str) -> dict[str, str]:
    """Finds answers that are printed as NAME = VALUE."""
    return {name: rf"^{name} = {NUMBER}$" for name in names}


def petsc(name: str, flags: str) -> Application:
    # Debian's petsc4py finds its build through this variable.
    builds = sorted(Path("/usr/lib/petscdir").glob("petsc*/*-real"))
    return Application(
        name,
        # Debian's modules are for its own interpreter.
        ["/usr/bin/python3", os.fspath(INPUTS / "diffusion.py"), *flags.split()],
        assignments("total_heat", "peak_heat"),
        environment={"PETSC_DIR": os.fspath(builds[-1])} if builds else {},
    )


def applications() -> list[Application]:
    return [
        Application(
            "scalapack",
            [os.fspath(HERE / "eigensolver")],
            assignments("least_eigenvalue", "greatest_eigenvalue", "vector_element"),
            # Its least eigenvalues are close together, which blurs their vectors.
            tolerance=1e-5,
        ),
        petsc("petsc_cg", "-steps 500 -ksp_type cg -pc_type jacobi"),
        petsc("petsc_pipelined_cg", "-steps 500 -ksp_type pipecg -pc_type jacobi"),
        petsc("hypre", "-steps 150 -new_solver -ksp_type cg -pc_type hypre"),
        Application(
            "quantum_espresso",
            ["pw.x", "-nk", "1", "-in", os.fspath(INPUTS / "aluminium_arsenide.pw")],
            {"total_energy": rf"^! +total energy += +{NUMBER} Ry"},
        ),
        Application(
            "lammps",
            ["lmp", "-log", "none", "-in", os.fspath(INPUTS / "plasma.lammps")],
            assignments("temperature", "potential_energy", "volume"),
        ),
    ]
