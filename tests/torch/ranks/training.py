"""PyTorch's parallel wrappers give the same results over iCC as over Gloo."""

import icc_torch  # noqa: F401
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
from torch import nn
from torch.distributed.algorithms.ddp_comm_hooks import default_hooks, powerSGD_hook
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import parallel


def network():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(32, 256), nn.ReLU(), nn.Linear(256, 32))


def losses(model, seed, draw=lambda: torch.randn(8, 32)):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    torch.manual_seed(seed)
    found = []
    for _ in range(8):
        optimiser.zero_grad()
        loss = (model(draw()) - 1).square().mean()
        loss.backward()
        optimiser.step()
        found.append(loss.item())
    assert found[-1] < found[0], found
    return found


def ddp(group, hook=None, state=None):
    model = nn.parallel.DistributedDataParallel(
        network(), process_group=group, bucket_cap_mb=0.01 if state is None else 25
    )
    if hook:
        model.register_comm_hook(state or group, hook)
    return losses(model, RANK)


def ddp_in_half_precision(group):
    return ddp(group, default_hooks.fp16_compress_hook)


def ddp_with_calls_in_callbacks(group):
    state = powerSGD_hook.PowerSGDState(group, start_powerSGD_iter=2)
    return ddp(group, powerSGD_hook.powerSGD_hook, state)


def ddp_with_sparse_gradients(group):
    torch.manual_seed(0)
    embedding = nn.Embedding(6, 4, sparse=True)
    model = nn.parallel.DistributedDataParallel(embedding, process_group=group)
    return losses(model, RANK, lambda: torch.randint(6, [64]))


def fsdp(group):
    model, mesh = network(), DeviceMesh.from_group(group, "cpu")
    for part in model[0], model:
        fully_shard(part, mesh=mesh)
    return losses(model, RANK)


def tensor_parallel(group):
    plan = {"0": parallel.ColwiseParallel(), "2": parallel.RowwiseParallel()}
    mesh = DeviceMesh.from_group(group, "cpu")
    return losses(parallel.parallelize_module(network(), mesh, plan), 0)


def functional_collectives(group):
    values = torch.arange(2.0 * SIZE) + RANK
    return [
        functional.all_reduce(values, "avg", group) + 0,
        functional.all_gather_single(values, 0, group) + 0,
        functional.reduce_scatter_single(values, "sum", 0, group) + 0,
        functional.all_to_all_single(values, None, None, group) + 0,
        functional.broadcast(values, SIZE - 1, group) + 0,
    ]


def objects(group):
    gathered, told, dealt = [None] * SIZE, [{"from": RANK}], [None]
    dist.all_gather_object(gathered, [RANK] * (RANK + 1), group)
    dist.broadcast_object_list(told, SIZE - 1, group)
    dist.scatter_object_list(dealt, list(range(SIZE)), 0, group)
    dist.monitored_barrier(group)
    return gathered, told, dealt


dist.init_process_group("icc")
RANK, SIZE = dist.get_rank(), dist.get_world_size()
gloo = dist.new_group(backend="gloo")
for case in (
    *(
        ddp,
        ddp_in_half_precision,
        ddp_with_calls_in_callbacks,
        ddp_with_sparse_gradients,
    ),
    *(fsdp, tensor_parallel, functional_collectives, objects),
):
    torch.testing.assert_close(case(dist.group.WORLD), case(gloo), rtol=1e-4, atol=0)
assert dist.get_backend(init_device_mesh("cpu", (1, SIZE)).get_group(1)) == "icc"
dist.destroy_process_group()
print("passed")
