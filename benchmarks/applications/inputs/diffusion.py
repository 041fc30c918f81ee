"""Steps the heat equation on a square implicitly, with the PETSc solver that the flags choose.

-steps N gives the number of solves, and -new_solver sets a new solver up for each.
"""

import sys
from typing import Any

import petsc4py

SIDE = 60
DIFFUSION_NUMBER = 200.0


def step_matrix(petsc: Any, grid: Any) -> Any:
    """The identity, plus the five-point Laplacian with cold edges."""
    matrix = grid.createMatrix()
    row, column = petsc.Mat.Stencil(), petsc.Mat.Stencil()
    xs, ys = (range(*bounds) for bounds in grid.getRanges())
    for x, y in ((x, y) for y in ys for x in xs):
        row.index = (x, y)
        matrix.setValueStencil(row, row, 1 + 4 * DIFFUSION_NUMBER)
        for neighbour in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
            if min(neighbour) >= 0 and max(neighbour) < SIDE:
                column.index = neighbour
                matrix.setValueStencil(row, column, -DIFFUSION_NUMBER)
    matrix.assemble()
    return matrix


def new_solver(petsc: Any, matrix: Any) -> Any:
    solver = petsc.KSP().create()
    solver.setOperators(matrix)
    solver.setTolerances(rtol=1e-9)
    solver.setFromOptions()
    return solver


def main() -> None:
    petsc4py.init(sys.argv)
    from petsc4py import PETSc  # Importing it starts PETSc, so init comes first.

    options = PETSc.Options()
    grid = PETSc.DMDA().create([SIDE, SIDE], stencil_width=1, stencil_type="star")
    matrix = step_matrix(PETSc, grid)
    heat, source = matrix.createVecs()
    solver = new_solver(PETSc, matrix)
    for step in range(options.getInt("steps")):
        if step > 0 and options.hasName("new_solver"):
            solver.destroy()
            solver = new_solver(PETSc, matrix)
        heat.copy(source)
        source.shift(1 + step % 3)
        solver.solve(source, heat)
        if solver.getConvergedReason() <= 0:
            sys.exit(f"diffusion: step {step} did not converge")
    PETSc.Sys.Print(f"total_heat = {heat.sum()!r}\npeak_heat = {heat.max()[1]!r}")


if __name__ == "__main__":
    main()
