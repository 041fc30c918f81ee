"""What the PyTorch benchmark times. Each is set up on one group, and returns its result when run."""

from collections.abc import Callable
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn import functional

Run = Callable[[], Tensor]


def buffers(size: int) -> tuple[Tensor, Tensor]:
    """A whole vector of floats, and one rank's block of it."""
    ranks = dist.get_world_size()
    block = max(1, size // 4 // ranks)
    values = (torch.arange(block * ranks) % 251 + dist.get_rank()).float()
    return values, values[:block].clone()


def all_reduce(size: int, group: Any) -> Run:
    whole, _ = buffers(size)

    def run() -> Tensor:
        dist.all_reduce(whole, group=group)
        return whole

    return run


def broadcast(size: int, group: Any) -> Run:
    whole, _ = buffers(size)

    def run() -> Tensor:
        dist.broadcast(whole, 0, group=group)
        return whole

    return run


def between(
    call: Callable[..., Any], output: Tensor, source: Tensor, group: Any
) -> Run:
    def run() -> Tensor:
        call(output, source, group=group)
        return output

    return run


def collectives() -> dict[str, Callable[[int, Any], Run]]:
    return {
        "all_reduce": all_reduce,
        "broadcast": broadcast,
        "all_gather_single": lambda size, group: between(
            dist.all_gather_single, *buffers(size), group
        ),
        "reduce_scatter_single": lambda size, group: between(
            dist.reduce_scatter_single, buffers(size)[1], buffers(size)[0], group
        ),
        "all_to_all_single": lambda size, group: between(
            dist.all_to_all_single, buffers(size)[0], buffers(size)[0], group
        ),
    }


def ddp_step(group: Any) -> Run:
    """Six layers of 1,024 by 1,024 floats, which is 25 MB, at a batch of 8 on each rank."""
    torch.manual_seed(0)
    layers = [part for _ in range(6) for part in (nn.Linear(1024, 1024), nn.ReLU())]
    model = nn.parallel.DistributedDataParallel(
        nn.Sequential(*layers), process_group=group
    )
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    torch.manual_seed(dist.get_rank())
    inputs, targets = torch.randn(2, 8, 1024)

    def run() -> Tensor:
        optimiser.zero_grad()
        functional.mse_loss(model(inputs), targets).backward()
        optimiser.step()
        return layers[-2].bias.detach()

    return run


def tensor_parallel_token(group: Any) -> Run:
    """One token through eight layers of width 256, after 64 cached ones. The ranks share out the
    heads and the hidden units, so each layer has two allreduces."""
    width, head, context = 256, 32, 64
    heads = max(1, width // head // dist.get_world_size())
    torch.manual_seed(dist.get_rank())
    own = heads * head
    shapes = (3 * own, width), (width, own), (4 * own, width), (width, 4 * own)
    layers = [[torch.randn(shape) / width for shape in shapes] for _ in range(8)]
    caches = torch.randn(len(layers), 2, 1, heads, context + 1, head)

    def run() -> Tensor:
        state = torch.linspace(-1, 1, width)[None]
        for (to_heads, from_heads, up, down), cache in zip(layers, caches):
            projected = functional.linear(functional.rms_norm(state, [width]), to_heads)
            projected = projected.view(3, 1, heads, 1, head)
            cache[:, :, :, context:] = projected[1:]
            attended = functional.scaled_dot_product_attention(projected[0], *cache)
            change = functional.linear(attended.view(1, own), from_heads)
            dist.all_reduce(change, group=group)
            state = state + change
            hidden = functional.linear(functional.rms_norm(state, [width]), up)
            change = functional.linear(functional.silu(hidden), down)
            dist.all_reduce(change, group=group)
            state = state + change
        return state

    without_autograd: Run = torch.inference_mode()(run)
    return without_autograd
