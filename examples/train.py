"""Trains a small network with DistributedDataParallel, and prints its losses.

torchrun --nproc-per-node 2 train.py [BACKEND]
"""

import sys

import torch
import torch.distributed as dist
from torch import nn

dist.init_process_group(sys.argv[1] if len(sys.argv) > 1 else "icc")

torch.manual_seed(0)
teacher = nn.Linear(256, 1).requires_grad_(False)
layers = nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 1)
model = nn.parallel.DistributedDataParallel(nn.Sequential(*layers))
optimiser = torch.optim.SGD(model.parameters(), lr=0.002)

torch.manual_seed(1 + dist.get_rank())
for step in range(1, 201):
    inputs = torch.randn(16, 256)
    loss = nn.functional.mse_loss(model(inputs), teacher(inputs))
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    if step % 40 == 0:
        total = loss.detach()
        dist.all_reduce(total)
        if dist.get_rank() == 0:
            print(f"step {step}: loss {total / dist.get_world_size():.6f}")

dist.destroy_process_group()
