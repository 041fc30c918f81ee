"""Seeded calls of every kind, each compared with a serial computation on all ranks' inputs."""

import functools
import random
import warnings

import icc_torch  # noqa: F401
import torch
import torch.distributed as dist
from torch.distributed import ReduceOp
from torch.distributed.distributed_c10d import _coalescing_manager

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
ARITHMETIC = {
    ReduceOp.SUM: torch.add,
    ReduceOp.PRODUCT: torch.mul,
    ReduceOp.MIN: torch.minimum,
    ReduceOp.MAX: torch.maximum,
}
BITWISE = {
    ReduceOp.BAND: torch.bitwise_and,
    ReduceOp.BOR: torch.bitwise_or,
    ReduceOp.BXOR: torch.bitwise_xor,
}


class Trial:
    """Every rank draws the same. Values are small, so every order of reducing gives one result."""

    def __init__(self, seed, group):
        self.draw = draw = random.Random(seed)
        self.generator = torch.Generator().manual_seed(seed)
        self.rank, self.size = dist.get_rank(group), dist.get_world_size(group)
        self.root = draw.randrange(self.size)
        self.dtype = draw.choice([*FLOATS, *INTEGERS, torch.bool, torch.complex64])
        self.rows = draw.choice([0, 1, 5, 700, 30_000])
        operators = [ReduceOp.SUM]
        if not self.dtype.is_complex:
            operators = [*ARITHMETIC, *([] if self.dtype in FLOATS else BITWISE)]
        self.op = draw.choice(operators + [ReduceOp.AVG] * (self.dtype != torch.bool))
        self.group, self.is_async = group, draw.random() < 0.5
        self.layouts = random.Random(seed * 10 + self.rank)

    def inputs(self, rows=None):
        rows = [self.rows] * self.size if rows is None else rows
        return [
            torch.randint(4, (each, 3), generator=self.generator).to(self.dtype)
            for each in rows
        ]

    def uneven(self):
        return [self.draw.randint(0, self.rows) for _ in range(self.size)]

    def own(self, tensor):
        """A copy, which is transposed or has gaps on some ranks."""
        layout = self.layouts.randrange(4)
        if layout == 0:
            return tensor.T.contiguous().T.clone()
        return tensor.repeat(1, 2)[:, :3] if layout == 1 else tensor.clone()

    def blank(self, like):
        return self.own(torch.full_like(like, 1))

    def reduced(self, tensors):
        if self.op != ReduceOp.AVG:
            return functools.reduce((ARITHMETIC | BITWISE)[self.op], tensors)
        mode = "trunc" if self.dtype in INTEGERS else None
        return torch.div(
            functools.reduce(torch.add, tensors), self.size, rounding_mode=mode
        )

    def call(self, function, *arguments, **named):
        work = function(*arguments, **named, group=self.group, async_op=self.is_async)
        if not self.is_async:
            return
        future = work if isinstance(work, torch.Future) else None
        way = self.layouts.randrange(3)
        if future or way == 0:
            (future or work.get_future()).wait()
        elif way == 1:
            work.wait()
        else:
            while not work.is_completed():
                pass


def broadcast(t):
    inputs = t.inputs()
    tensor = t.own(inputs[t.rank])
    t.call(dist.broadcast, tensor, group_src=t.root)
    return tensor, inputs[t.root]


def all_reduce(t):
    inputs = t.inputs()
    tensor = t.own(inputs[t.rank])
    t.call(dist.all_reduce, tensor, t.op)
    return tensor, t.reduced(inputs)


def all_reduce_coalesced(t):
    inputs = [t.inputs(), t.inputs([2] * t.size)]
    tensors = [t.own(each[t.rank]) for each in inputs]
    t.call(dist.all_reduce_coalesced, tensors, t.op)
    return tensors, list(map(t.reduced, inputs))


def reduce(t):
    t.dtype = torch.float32 if t.dtype.is_complex else t.dtype
    inputs = t.inputs()
    tensor = t.own(inputs[t.rank])
    t.call(dist.reduce, tensor, op=t.op, group_dst=t.root)
    return tensor, t.reduced(inputs) if t.rank == t.root else inputs[t.rank]


def all_gather(t):
    inputs = t.inputs(t.uneven())
    outputs = list(map(t.blank, inputs))
    t.call(dist.all_gather, outputs, t.own(inputs[t.rank]))
    return outputs, inputs


def all_gather_single(t):
    inputs = t.inputs()
    output = t.own(torch.cat([inputs[t.rank]] * t.size))
    own = output[t.rank * t.rows :][: t.rows] if t.root == 0 else t.own(inputs[t.rank])
    t.call(dist.all_gather_single, output, own)
    return output, torch.cat(inputs)


def all_gather_coalesced(t):
    inputs = [list(pair) for pair in zip(t.inputs(), t.inputs([2] * t.size))]
    outputs = [list(map(t.blank, pair)) for pair in inputs]
    t.call(dist.all_gather_coalesced, outputs, list(map(t.own, inputs[t.rank])))
    return outputs, inputs


def gather(t):
    inputs = t.inputs()
    outputs = list(map(t.blank, inputs)) if t.rank == t.root else None
    t.call(dist.gather, t.own(inputs[t.rank]), outputs, group_dst=t.root)
    return outputs, inputs if t.rank == t.root else None


def scatter(t):
    inputs = t.inputs()
    output = t.blank(inputs[0])
    blocks = list(map(t.own, inputs)) if t.rank == t.root else None
    t.call(dist.scatter, output, blocks, group_src=t.root)
    return output, inputs[t.rank]


def reduce_scatter(t):
    blocks = [t.inputs([rows] * t.size) for rows in t.uneven()]
    output = t.blank(blocks[t.rank][0])
    t.call(dist.reduce_scatter, output, [t.own(each[t.rank]) for each in blocks], t.op)
    return output, t.reduced(blocks[t.rank])


def reduce_scatter_single(t):
    blocks = [t.inputs() for _ in range(t.size)]
    whole = t.own(torch.cat([each[t.rank] for each in blocks]))
    output = (
        whole[t.rank * t.rows :][: t.rows] if t.root == 0 else t.blank(blocks[0][0])
    )
    t.call(dist.reduce_scatter_single, output, whole, t.op)
    return output, t.reduced(blocks[t.rank])


def single_coalesced(t):
    inputs = [t.inputs(), t.inputs([2] * t.size)]
    wholes = [t.blank(torch.cat(each)) for each in inputs]
    parts = [t.blank(each[0]) for each in inputs]
    with _coalescing_manager(t.group):
        for whole, each in zip(wholes, inputs):
            dist.all_gather_single(whole, t.own(each[t.rank]), group=t.group)
    with _coalescing_manager(t.group):
        for part, whole in zip(parts, wholes):
            dist.reduce_scatter_single(part, whole, t.op, group=t.group)
    return parts, [t.reduced([each[t.rank]] * t.size) for each in inputs]


def all_to_all(t):
    sent = [t.inputs(t.uneven()) for _ in range(t.size)]
    expected = [each[t.rank] for each in sent]
    outputs = list(map(t.blank, expected))
    t.call(dist.all_to_all, outputs, list(map(t.own, sent[t.rank])))
    return outputs, expected


def all_to_all_single(t):
    is_even = t.root % 2 == 0
    sent = [t.inputs(None if is_even else t.uneven()) for _ in range(t.size)]
    expected = [each[t.rank] for each in sent]
    whole = t.own(torch.cat(sent[t.rank]))
    output = whole if t.root == 2 else t.blank(torch.cat(expected))
    splits = (
        [] if is_even else [list(map(len, each)) for each in (expected, sent[t.rank])]
    )
    t.call(dist.all_to_all_single, output, whole, *splits)
    return output, torch.cat(expected)


def messages(t):
    inputs, before = t.inputs(), (t.rank - 1) % t.size
    if t.size == 1:
        return None, None
    output, named = (
        t.blank(inputs[0]),
        {"group": t.group, "tag": t.draw.randrange(2**31 - 1)},
    )
    sending = dist.isend(
        t.own(inputs[t.rank]), group_dst=(t.rank + 1) % t.size, **named
    )
    source = dist.recv(output, group_src=None if t.is_async else before, **named)
    sending.wait()
    t.call(dist.barrier)
    return (output, source), (inputs[before], dist.get_global_rank(t.group, before))


def batched_messages(t):
    inputs, before = t.inputs(), (t.rank - 1) % t.size
    if t.size == 1:
        return None, None
    own, output = t.own(inputs[t.rank]), t.blank(inputs[0])
    batch = [
        dist.P2POp(dist.irecv, output, group=t.group, group_peer=before),
        dist.P2POp(dist.isend, own, group=t.group, group_peer=(t.rank + 1) % t.size),
    ]
    for work in dist.batch_isend_irecv(batch):
        work.wait()
    return output, inputs[before]


def sparse_sum(t):
    t.dtype = torch.float32
    inputs = [each * (each > 2) for each in t.inputs()]
    tensor = inputs[t.rank].to_sparse(1 + t.root % 2)
    t.call(dist.all_reduce, tensor)
    return tensor.to_dense(), sum(inputs)


def premultiplied_sum(t):
    t.dtype = torch.float64
    inputs = t.inputs()
    tensor = t.own(inputs[t.rank])
    t.call(dist.all_reduce, tensor, dist._make_nccl_premul_sum(0.5 + t.rank))
    return tensor, sum(each * (0.5 + rank) for rank, each in enumerate(inputs))


KINDS = (
    *(broadcast, all_reduce, all_reduce_coalesced, reduce, gather, scatter),
    *(all_gather, all_gather_single, all_gather_coalesced, single_coalesced),
    *(reduce_scatter, reduce_scatter_single, all_to_all, all_to_all_single),
    *(messages, batched_messages, sparse_sum, premultiplied_sum),
)

warnings.simplefilter("ignore", FutureWarning)
dist.init_process_group("icc")
others = [rank for rank in range(dist.get_world_size()) if rank != 1]
groups = dist.group.WORLD, dist.new_group(others)
for seed in range(60 * len(KINDS)):
    kind, group = KINDS[seed % len(KINDS)], groups[seed % 4 == 0]
    if dist.get_rank(group) >= 0:
        trial = Trial(seed, group)
        found, expected = kind(trial)
        rounding = (
            1e-6 * trial.dtype.is_complex
        )  # Its division is not that of its parts.
        torch.testing.assert_close(
            found, expected, rtol=rounding, atol=0, msg=f"{kind} {seed}"
        )
dist.destroy_process_group()
print("passed")
