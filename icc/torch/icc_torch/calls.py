"""Checks the tensors of each collective, and writes it as one call of iCC's."""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.distributed import ReduceOp

from . import native
from .group import Call, Group
from .tensors import Buffers, as_blocks, check_usable, reduction_for


class Calls(Buffers):
    def __init__(self, group: Group, name: str) -> None:
        super().__init__()
        self.rank, self.size, self.name = group.rank, group.size, name

    def require(self, holds: object, cause: str) -> None:
        if not holds:
            raise ValueError(f"icc: {self.name}: {cause}")

    def only(self, items: Sequence[Tensor]) -> Tensor:
        self.require(
            len(items) == 1, "it takes one tensor on each rank; make a call for each"
        )
        return items[0]

    def checked_rank(self, rank: int) -> int:
        if not 0 <= rank < self.size:
            self.require(
                False, f"invalid rank {rank}; use one from 0 to {self.size - 1}"
            )
        return rank

    def check_list(self, tensors: Sequence[Tensor], like: Tensor) -> None:
        if len(tensors) != self.size:
            self.require(
                False,
                f"invalid tensor list of {len(tensors)}; pass one for each of the {self.size} ranks",
            )
        for tensor in tensors:
            self.check_sizes(tensor, like, None)

    def check_sizes(self, whole: Tensor, part: Tensor, parts: int | None) -> None:
        if whole.dtype != part.dtype:
            self.require(
                False,
                f"got {whole.dtype} and {part.dtype}; pass tensors of the same dtype",
            )
        if parts is not None and whole.numel() != parts * part.numel():
            self.require(
                False,
                f"invalid tensor size of {whole.numel()} elements; "
                f"it must be {parts} times the other's {part.numel()}",
            )

    def broadcast(self, tensor: Tensor, root: int) -> Call:
        plain = self.reading(tensor) if self.rank == root else self.writing(tensor)
        return (
            native.BCAST,
            0,
            plain.data_ptr(),
            plain.nbytes,
            0,
            self.checked_rank(root),
        )

    def _reduce(
        self,
        kind: int,
        op: ReduceOp,
        source: Tensor,
        result: Tensor | None,
        root: int = 0,
    ) -> Call:
        code, element_bytes, scales = reduction_for(source.dtype, op)
        if scales:
            source = self.scale(op, source, result, self.size)
        output, counted = (0, source) if result is None else (result.data_ptr(), result)
        return (
            kind,
            source.data_ptr(),
            output,
            counted.nbytes // element_bytes,
            code,
            root,
        )

    def allreduce(self, tensor: Tensor, op: ReduceOp) -> Call:
        plain = self.updating(tensor)
        return self._reduce(native.ALLREDUCE, op, plain, plain)

    def reduce(self, tensor: Tensor, op: ReduceOp, root: int) -> Call:
        is_root = self.rank == self.checked_rank(root)
        plain = self.updating(tensor) if is_root else self.reading(tensor)
        return self._reduce(native.REDUCE, op, plain, plain if is_root else None, root)

    def reduce_scatter_single(
        self, output: Tensor, whole: Tensor, op: ReduceOp
    ) -> Call:
        self.check_sizes(whole, output, self.size)
        source = self.reading(whole)
        return self._reduce(
            native.REDUCE_SCATTER_BLOCK, op, source, self.writing(output, source)
        )

    def reduce_scatter(
        self, output: Tensor, inputs: Sequence[Tensor], op: ReduceOp
    ) -> Call:
        self.check_list(inputs, output)
        self.check_sizes(inputs[self.rank], output, 1)
        for tensor in inputs:
            check_usable(tensor)
        source = self.reading(
            torch.cat([tensor.detach().reshape(-1) for tensor in inputs])
        )
        element_bytes = reduction_for(output.dtype, op).element_bytes
        call = self._reduce(native.REDUCE_SCATTER, op, source, self.writing(output))
        return *call, *(tensor.nbytes // element_bytes for tensor in inputs)

    def all_gather_single(self, whole: Tensor, own: Tensor) -> Call:
        self.check_sizes(whole, own, self.size)
        source, result = self.reading(own), self.writing(whole)
        return (
            native.ALLGATHER,
            source.data_ptr(),
            result.data_ptr(),
            source.nbytes,
            0,
            0,
        )

    def _gather(
        self, kind: int, outputs: Sequence[Tensor] | None, own: Tensor, root: int = 0
    ) -> Call:
        base, lists = 0, [0] * 2 * self.size
        if outputs is not None:
            self.check_list(outputs, own)
            self.check_sizes(outputs[self.rank], own, 1)
            base, lists = as_blocks([self.writing(tensor) for tensor in outputs])
        source = self.reading(own)
        return kind, source.data_ptr(), base, source.nbytes, 0, root, *lists

    def allgather(self, outputs: Sequence[Tensor], own: Tensor) -> Call:
        return self._gather(native.ALLGATHERV, outputs, own)

    def gather(self, outputs: Sequence[Tensor], own: Tensor, root: int) -> Call:
        is_root = self.rank == self.checked_rank(root)
        return self._gather(native.GATHERV, outputs if is_root else None, own, root)

    def scatter(self, own: Tensor, inputs: Sequence[Tensor], root: int) -> Call:
        base, lists = 0, [0] * 2 * self.size
        if self.rank == self.checked_rank(root):
            self.check_list(inputs, own)
            self.check_sizes(inputs[root], own, 1)
            base, lists = as_blocks([self.reading(tensor) for tensor in inputs])
        result = self.writing(own)
        return native.SCATTERV, base, result.data_ptr(), result.nbytes, 0, root, *lists

    def alltoall(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> Call:
        self.require(inputs, "the list of inputs is empty; pass a tensor for each rank")
        self.check_list(inputs, inputs[0])
        self.check_list(outputs, inputs[0])
        source, sent = as_blocks([self.reading(tensor) for tensor in inputs])
        result, received = as_blocks([self.writing(tensor) for tensor in outputs])
        return native.ALLTOALLV, source, result, 0, 0, 0, *sent, *received

    def _split(self, tensor: Tensor, splits: Sequence[int]) -> list[int]:
        """The lengths and displacements of the blocks along its first dimension."""
        rows = tensor.shape[0] if tensor.dim() else 1
        if not splits:
            self.require(
                rows % self.size == 0,
                "the tensor's dim 0 does not divide equally across the group; pass split sizes",
            )
            splits = [rows // self.size] * self.size
        if len(splits) != self.size or sum(splits) != rows or min(splits) < 0:
            self.require(
                False,
                f"the split sizes {list(splits)} do not match the tensor; pass {self.size} "
                f"that are not negative and add up to its dim 0 of {rows}",
            )
        lengths = [split * (tensor.nbytes // max(rows, 1)) for split in splits]
        return lengths + [0, *itertools.accumulate(lengths[:-1])]

    def all_to_all_single(
        self,
        output: Tensor,
        whole: Tensor,
        receives: Sequence[int],
        sends: Sequence[int],
    ) -> Call:
        self.check_sizes(output, whole, None if receives or sends else 1)
        sent = self._split(whole, sends)
        source = self.reading(whole)
        buffers = source.data_ptr(), self.writing(output, source).data_ptr()
        # Other ranks may have passed split sizes, so even equal blocks take the v form.
        return (
            native.ALLTOALLV,
            *buffers,
            0,
            0,
            0,
            *sent,
            *self._split(output, receives),
        )

    def send(self, tensor: Tensor, peer: int, tag: int) -> Call:
        plain = self.reading(tensor)
        return (
            native.SEND,
            plain.data_ptr(),
            0,
            plain.nbytes,
            tag,
            self.checked_rank(peer),
        )

    def receive(self, tensor: Tensor, peer: int | None, tag: int) -> Call:
        plain = self.updating(tensor)  # The message may be shorter.
        source = native.ANY_SOURCE if peer is None else self.checked_rank(peer)
        return native.RECEIVE, 0, plain.data_ptr(), plain.nbytes, tag, source
