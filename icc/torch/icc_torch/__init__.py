"""iCC as a backend of torch.distributed: dist.init_process_group("icc")."""

import torch

__all__ = ["register"]

if tuple(map(int, torch.__version__.split(".")[:2])) < (2, 14):
    raise ImportError(
        f"icc_torch needs PyTorch 2.14 or later, and this is {torch.__version__}; "
        "upgrade PyTorch, or use the backend 'gloo'"
    )

from .registration import register

register()
