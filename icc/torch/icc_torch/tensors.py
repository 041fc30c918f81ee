"""How iCC sees tensors: as contiguous memory, and as numbers of one of its datatypes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, strided
from torch.distributed import ReduceOp

from . import native

# A bool is a byte that is 0 or 1, and stays so.
FOR_BOOL = {"sum": "max", "product": "min"}
COMPLEX_PARTS = {
    "complex32": "float16",
    "complex64": "float32",
    "complex128": "float64",
}


class Reduction(NamedTuple):
    code: int
    element_bytes: int
    scales: bool  # It is a sum, with something to do before or after.


# By dtype and the operator's hash, which is its number and is much quicker to get.
_reductions: dict[tuple[torch.dtype, int], Reduction] = {}
simple_reductions: dict[
    tuple[torch.dtype, int], Reduction
] = {}  # Real, and not scaled.


def reduction_for(dtype: torch.dtype, op: ReduceOp) -> Reduction:
    key = dtype, hash(op)
    if key not in _reductions:
        found = _reductions[key] = _look_up(dtype, op.op.name)
        if not (found.scales or dtype.is_complex):
            simple_reductions[key] = found
    return _reductions[key]


def _look_up(dtype: torch.dtype, op: str) -> Reduction:
    scales = op in ("AVG", "PREMUL_SUM")
    name, operation = str(dtype).removeprefix("torch."), "sum" if scales else op.lower()
    element_bytes = dtype.itemsize
    if dtype == torch.bool and not scales:
        name, operation = "uint8", FOR_BOOL.get(operation, operation)
    elif dtype.is_complex and operation == "sum":
        name, element_bytes = COMPLEX_PARTS.get(name, name), element_bytes // 2
    code = native.reduction(name.encode(), operation.encode())
    is_integer = not (dtype.is_floating_point or dtype.is_complex)
    if code < 0 or (op == "PREMUL_SUM" and is_integer):
        raise ValueError(
            f"icc: cannot use ReduceOp.{op} with {dtype}; convert the tensor to another dtype"
        )
    return Reduction(code, element_bytes, scales)


def is_plain_real(tensor: Tensor) -> Any:
    return (
        tensor.is_cpu
        and tensor.layout is strided
        and tensor.is_contiguous()
        and not tensor.is_neg()
    )


def is_plain(tensor: Tensor) -> bool:
    """Whether its values are its memory, in order."""
    return bool(is_plain_real(tensor) and not tensor.is_conj())


def check_usable(tensor: Tensor) -> None:
    if not tensor.is_cpu:
        kind = tensor.device.type
        raise ValueError(
            f"icc: this backend takes only CPU tensors, and got a {kind.upper()} one; move it with "
            ".cpu(), or give its device another backend, as in 'cpu:icc,cuda:nccl'"
        )
    if tensor.layout is not strided:
        raise ValueError(
            f"icc: this call takes only dense tensors, and got a {tensor.layout} one; "
            "convert it with .to_dense()"
        )


def check_writable(tensor: Tensor) -> None:
    steps = zip(tensor.shape, tensor.stride())
    if tensor.numel() and any(length > 1 and not step for length, step in steps):
        raise ValueError(
            "icc: cannot write to an expanded tensor, whose elements share memory; "
            "pass its .contiguous() copy"
        )


class Buffers:
    """The memory of one call. A tensor that is not plain gets a copy that is."""

    def __init__(self) -> None:
        self._kept: list[Tensor] = []
        self._copies_back: list[tuple[Tensor, Tensor]] = []
        self._averages: list[tuple[Tensor, int]] = []

    def reading(self, tensor: Tensor) -> Tensor:
        if not is_plain(tensor):
            check_usable(tensor)
            tensor = tensor.detach().resolve_conj().resolve_neg().contiguous()
        self._kept.append(tensor)
        return tensor

    def updating(self, tensor: Tensor) -> Tensor:
        plain = self.reading(tensor)
        if plain is not tensor:
            check_writable(tensor)
            self._copies_back.append((tensor, plain))
        return plain

    def writing(self, tensor: Tensor, apart_from: Tensor | None = None) -> Tensor:
        if is_plain(tensor) and not (
            apart_from is not None and _overlap(tensor, apart_from)
        ):
            self._kept.append(tensor)
            return tensor
        check_usable(tensor)
        check_writable(tensor)
        plain = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
        self._copies_back.append((tensor, plain))
        return plain

    def scale(
        self, op: Any, source: Tensor, result: Tensor | None, ranks: int
    ) -> Tensor:
        """For an operator that scales. Returns what is to be summed instead of the source."""
        if op.op.name == "PREMUL_SUM":
            factor = op.factor
            scaled = source.detach() * (
                factor.item() if torch.is_tensor(factor) else factor
            )
            return self.reading(scaled)
        if result is not None:
            self._averages.append((result, ranks))
        return source

    def finish(self) -> None:
        if not (self._averages or self._copies_back):
            return
        # As with any backend, autograd must not see the change. This may be another thread.
        with torch.inference_mode():
            for tensor, ranks in self._averages:
                is_integer = not (tensor.is_floating_point() or tensor.is_complex())
                tensor.data.div_(ranks, rounding_mode="trunc" if is_integer else None)
            for tensor, plain in self._copies_back:
                tensor.data.copy_(plain)


def _overlap(one: Tensor, other: Tensor) -> bool:
    distance = other.data_ptr() - one.data_ptr()
    return bool(-other.nbytes < distance < one.nbytes)


def as_blocks(tensors: Sequence[Tensor]) -> tuple[int, list[int]]:
    """Plain tensors as one buffer with gaps: its address, and their lengths and displacements."""
    lengths = [tensor.nbytes for tensor in tensors]
    addresses = [tensor.data_ptr() for tensor in tensors]
    base = min((at for at, length in zip(addresses, lengths) if length), default=0)
    places = [at - base if length else 0 for at, length in zip(addresses, lengths)]
    return base, lengths + places
