"""PyTorch's backend interface. Each method has the name and the arguments that PyTorch gives it."""

import os
import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor
from torch._C._distributed_c10d import Backend as TorchBackend
from torch._C._distributed_c10d import ErrorType

from . import native
from .calls import Calls
from .group import Call, Group, seconds_of
from .operation import pending_of
from .tensors import is_plain_real, simple_reductions
from .work import Work

Tensors = list[Tensor]

MONITORED_BARRIER_TAG = 2**31 - 1

# The wrapper of TORCH_DISTRIBUTED_DEBUG=DETAIL keeps only the C++ half of a backend alive.
_in_use: set["Backend"] = set()


def _disown_groups() -> None:
    for backend in _in_use:
        backend.group.disown()


os.register_at_fork(after_in_child=_disown_groups)


class Backend(TorchBackend):  # type: ignore[misc]
    # PyTorch's defaults for these and for `options` call themselves until the stack overflows.
    supports_coalescing = supports_splitting = supports_shrinking = False
    supports_reconfigure = supports_time_estimate = supports_window = False

    def __init__(self, group: Group) -> None:
        super().__init__(group.rank, group.size)
        self.group = group
        _in_use.add(self)

    @property
    def options(self) -> Any:
        return TorchBackend.Options("icc", timedelta(seconds=self.group.seconds))

    def _run(
        self, buffers: Calls, calls: Sequence[Call], results: Tensors, opts: Any
    ) -> Work | None:
        """A call that is not asynchronous ends here, and needs no Work."""
        if opts.asyncOp:
            return Work(
                self.group.start(buffers.name, calls, buffers.finish, opts), results
            )
        if len(calls) == 1:
            self.group.run(buffers.name, calls[0], buffers.finish, opts)
        else:
            self.group.start(buffers.name, calls, buffers.finish, opts).wait()
        return None

    def _message(self, buffers: Calls, call: Call, tensors: Tensors) -> Work:
        return Work(self.group.start(buffers.name, [call], buffers.finish), tensors)

    def barrier(self, opts: Any) -> Work | None:
        """As Gloo's does, it ends the earlier collectives, whose Work a script may have dropped."""
        earlier = [
            each
            for each in pending_of(self.group)
            if each.number and each.name != "barrier"
        ]

        def finish() -> None:
            for operation in earlier:
                operation.wait()

        call = native.BARRIER, 0, 0, 0, 0, 0
        if opts.asyncOp:
            return Work(self.group.start("barrier", [call], finish, opts), [])
        self.group.run("barrier", call, finish, opts)
        return None

    def broadcast(self, tensors: Tensors, opts: Any) -> Work | None:
        calls = Calls(self.group, "broadcast")
        call = calls.broadcast(calls.only(tensors), opts.rootRank)
        return self._run(calls, [call], tensors, opts)

    def allreduce(self, tensors: Tensors, opts: Any) -> Work | None:
        tensor, group = tensors[0], self.group
        # The commonest call of all takes no step that it can do without.
        known = simple_reductions.get((tensor.dtype, hash(opts.reduceOp)))
        if known and not opts.asyncOp and len(tensors) == 1 and is_plain_real(tensor):
            address = tensor.data_ptr()
            call: Call = (
                native.ALLREDUCE,
                address,
                address,
                tensor.numel(),
                known.code,
                0,
            )
            group.run("all_reduce", call, tensor.data_ptr, opts)
            return None
        if tensor.is_sparse:
            return self.allreduce_sparse(tensors, opts)
        calls = Calls(group, "all_reduce")
        call = calls.allreduce(calls.only(tensors), opts.reduceOp)
        return self._run(calls, [call], tensors, opts)

    def allreduce_sparse(self, tensors: Tensors, opts: Any) -> Work | None:
        """Gathers every rank's entries and adds them up. It waits for that, as the lengths of
        each step come from the one before."""
        calls = Calls(self.group, "all_reduce")
        tensor = calls.only(tensors)
        calls.require(
            opts.reduceOp.op.name == "SUM", "a sparse tensor takes only ReduceOp.SUM"
        )

        def gathered(own: Tensor, counts: list[int]) -> Tensor:
            everything = own.new_empty(sum(counts), *own.shape[1:])
            call = calls.allgather(everything.split(counts), own)
            self.group.run(calls.name, call, calls.finish, opts)
            return everything

        own = tensor.detach().coalesce()
        counts = gathered(torch.tensor([len(own.values())]), [1] * calls.size).tolist()
        indices, values = (
            gathered(own.indices().T, counts),
            gathered(own.values(), counts),
        )
        total = torch.sparse_coo_tensor(
            indices.T, values, own.shape, check_invariants=True
        )
        with torch.no_grad():
            tensor.copy_(total.coalesce())
        return self._run(calls, [], tensors, opts)

    def allreduce_coalesced(self, tensors: Tensors, opts: Any) -> Work | None:
        calls = Calls(self.group, "all_reduce_coalesced")
        each = [calls.allreduce(tensor, opts.reduceOp) for tensor in tensors]
        return self._run(calls, each, tensors, opts)

    def reduce(self, tensors: Tensors, opts: Any) -> Work | None:
        calls = Calls(self.group, "reduce")
        call = calls.reduce(calls.only(tensors), opts.reduceOp, opts.rootRank)
        return self._run(calls, [call], tensors, opts)

    def allgather(
        self, outputs: list[Tensors], inputs: Tensors, opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "all_gather")
        call = calls.allgather(calls.only(outputs), calls.only(inputs))
        return self._run(calls, [call], outputs[0], opts)

    def allgather_coalesced(
        self, outputs: list[Tensors], inputs: Tensors, opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "all_gather_coalesced")
        calls.require(
            all(len(of_rank) == len(inputs) for of_rank in outputs),
            "each rank's list of outputs must be as long as the list of inputs",
        )
        each = [
            calls.allgather([of_rank[index] for of_rank in outputs], tensor)
            for index, tensor in enumerate(inputs)
        ]
        return self._run(calls, each, [t for of_rank in outputs for t in of_rank], opts)

    def all_gather_single(self, output: Tensor, own: Tensor, opts: Any) -> Work | None:
        calls = Calls(self.group, "all_gather_single")
        return self._run(calls, [calls.all_gather_single(output, own)], [output], opts)

    def all_gather_single_coalesced(
        self, outputs: Tensors, inputs: Tensors, opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "all_gather_single")
        each = [
            calls.all_gather_single(*pair) for pair in zip(outputs, inputs, strict=True)
        ]
        return self._run(calls, each, outputs, opts)

    def gather(self, outputs: list[Tensors], inputs: Tensors, opts: Any) -> Work | None:
        calls, results = Calls(self.group, "gather"), outputs[0] if outputs else []
        call = calls.gather(results, calls.only(inputs), opts.rootRank)
        return self._run(calls, [call], results, opts)

    def scatter(
        self, outputs: Tensors, inputs: list[Tensors], opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "scatter")
        call = calls.scatter(
            calls.only(outputs), inputs[0] if inputs else [], opts.rootRank
        )
        return self._run(calls, [call], outputs, opts)

    def reduce_scatter(
        self, outputs: Tensors, inputs: list[Tensors], opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "reduce_scatter")
        call = calls.reduce_scatter(
            calls.only(outputs), calls.only(inputs), opts.reduceOp
        )
        return self._run(calls, [call], outputs, opts)

    def reduce_scatter_single(
        self, output: Tensor, whole: Tensor, opts: Any
    ) -> Work | None:
        return self.reduce_scatter_single_coalesced([output], [whole], opts)

    def reduce_scatter_single_coalesced(
        self, outputs: Tensors, inputs: Tensors, opts: Any
    ) -> Work | None:
        calls = Calls(self.group, "reduce_scatter_single")
        each = [
            calls.reduce_scatter_single(output, whole, opts.reduceOp)
            for output, whole in zip(outputs, inputs, strict=True)
        ]
        return self._run(calls, each, outputs, opts)

    def alltoall(self, outputs: Tensors, inputs: Tensors, opts: Any) -> Work | None:
        calls = Calls(self.group, "all_to_all")
        return self._run(calls, [calls.alltoall(outputs, inputs)], outputs, opts)

    def all_to_all_single(
        self,
        output: Tensor,
        whole: Tensor,
        receives: list[int],
        sends: list[int],
        opts: Any,
    ) -> Work | None:
        calls = Calls(self.group, "all_to_all_single")
        call = calls.all_to_all_single(output, whole, receives, sends)
        return self._run(calls, [call], [output], opts)

    def send(self, tensors: Tensors, peer: int, tag: int) -> Work:
        calls = Calls(self.group, "send")
        return self._message(calls, calls.send(calls.only(tensors), peer, tag), tensors)

    def recv(self, tensors: Tensors, peer: int | None, tag: int) -> Work:
        calls = Calls(self.group, "recv")
        return self._message(
            calls, calls.receive(calls.only(tensors), peer, tag), tensors
        )

    def recv_anysource(self, tensors: Tensors, tag: int) -> Work:
        return self.recv(tensors, None, tag)

    def monitored_barrier(self, opts: Any, wait_all_ranks: bool) -> None:
        """Rank 0 hears from each of the others, and so can name those that did not come."""
        group, signal, tag = self.group, [torch.empty(0)], MONITORED_BARRIER_TAG
        seconds = seconds_of(opts) or group.seconds
        if group.rank != 0:
            self.send(signal, 0, tag).wait()
            self.recv(signal, 0, tag).operation.wait(max(seconds, group.seconds))
            return
        deadline, missing = time.monotonic() + seconds, []
        for rank in range(1, group.size):
            try:
                self.recv(signal, rank, tag).operation.wait(deadline - time.monotonic())
            except RuntimeError:
                missing.append(str(rank))
                if not wait_all_ranks:
                    break
        if missing:
            raise RuntimeError(
                f"icc: rank {', '.join(missing)} did not reach monitored_barrier "
                f"within {seconds:g} s; look for its last message"
            )
        for rank in range(1, group.size):
            self.send(signal, rank, tag).wait()

    def getBackendName(self) -> str:
        return "icc"

    def set_timeout(self, timeout: timedelta) -> None:
        self.group.seconds = timeout.total_seconds()

    def get_error(self) -> ErrorType:
        return ErrorType.COMM_ERROR if self.group.failure else ErrorType.SUCCESS

    def _get_sequence_number_for_group(self) -> int:
        return self.group.collectives

    def _set_sequence_number_for_group(self) -> None:
        """All ranks count from 0 already."""

    def shutdown(self) -> None:
        self.group.close()
        _in_use.discard(self)

    def abort(self) -> None:
        self.group.abort()
        _in_use.discard(self)
