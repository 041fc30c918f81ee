"""Calls collectives through mpi4py, on arrays and on objects, and checks them against NumPy."""

from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.testing import assert_array_equal, assert_equal


def check_arrays(comm: Any, length: int, dtype: str) -> None:
    rank, ranks, root = comm.rank, comm.size, comm.size - 1
    # blocks[r, b] is block b of rank r. Small whole numbers add up exactly in any order.
    random = np.random.default_rng(length)
    blocks = random.integers(100, size=(ranks, ranks, length)).astype(dtype)
    mine = blocks[rank]

    def result(call: Any, source: Any, like: Any, **options: Any) -> Any:
        output = np.zeros(like.shape, dtype)
        call(source, output, **options)
        return output

    total = blocks.sum(axis=0)
    assert_array_equal(result(comm.Allreduce, mine, mine), total)
    assert_array_equal(result(comm.Scan, mine, mine), blocks[: rank + 1].sum(axis=0))
    assert_array_equal(result(comm.Reduce_scatter_block, mine, mine[0]), total[rank])
    assert_array_equal(result(comm.Allgather, mine, blocks), blocks)
    assert_array_equal(result(comm.Alltoall, mine, mine), blocks[:, rank])
    assert_array_equal(
        result(comm.Scatter, mine, mine[0], root=root), blocks[root, rank]
    )

    reduced = result(comm.Reduce, mine, mine, root=root)
    gathered = result(comm.Gather, mine, blocks, root=root)
    if rank == root:
        assert_array_equal(reduced, total)
        assert_array_equal(gathered, blocks)

    shared = mine.copy()
    comm.Bcast(shared, root=root)
    assert_array_equal(shared, blocks[root])
    comm.Allreduce(MPI.IN_PLACE, shared)
    assert_array_equal(shared, ranks * blocks[root])


def check_objects(comm: Any) -> None:
    """Pickles differ in length, so these reach the v forms."""
    words = ["ab" * 1000 * rank for rank in range(comm.size)]
    mine = words[comm.rank]
    assert_equal(comm.bcast(mine, root=comm.size - 1), words[-1])
    assert_equal(comm.allgather(mine), words)
    assert_equal(comm.gather(mine), words if comm.rank == 0 else None)
    assert_equal(comm.scatter(words), mine)
    assert_equal(comm.alltoall(words), [mine] * comm.size)


def main() -> None:
    world = MPI.COMM_WORLD
    half = world.Split(world.rank % 2, -world.rank)
    for comm in (world, half):
        check_objects(comm)
        for length in (1, 50_001):
            for dtype in ("int32", "uint64", "float32", "float64", "complex128"):
                check_arrays(comm, length, dtype)
    half.Free()
    world.Barrier()
    if world.rank == 0:
        print("all results are right", flush=True)


if __name__ == "__main__":
    main()
