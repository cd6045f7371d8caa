"""Cutting a stack into the batches that suit its device."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from marketdim.arrays import Floats
from marketdim.errors import MarketdimError

CACHE_BYTES = 4 << 20  # about one core's share of it; four times as much took half as long again
FREE_MEMORY_SHARE = 0.8


def batch_size(window_bytes: int, device: torch.device) -> int:
    """As many windows as stay in the CPU's cache, or fit in the GPU's free memory."""
    if device.type == "cpu":
        return max(CACHE_BYTES // window_bytes, 1)
    free, _ = torch.cuda.mem_get_info(device)
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return max(int(FREE_MEMORY_SHARE * (free + cached)) // window_bytes, 1)


def in_batches(
    train: Callable[[Tensor], Tensor], windows: Sequence[Floats], size: int, device: torch.device
) -> list[Floats]:
    """`train` on `size` windows at a time, and on half as many whenever the device runs out of memory."""
    spectra: list[Floats] = []
    while len(spectra) < len(windows):
        batch = np.stack(windows[len(spectra) : len(spectra) + size])
        try:
            spectra.extend(train(torch.from_numpy(batch).to(device)).cpu().numpy())
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise MarketdimError(f"{device} has too little free memory to train on one window.") from None
            size = len(batch) // 2
    return spectra
