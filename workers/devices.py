"""The choice of device. Only a worker process may call `count_gpus`, which imports torch."""

import ctypes
import sys

from marketdim.errors import MarketdimError


def may_have_gpus(device: str) -> bool:
    """Whether it is worth asking torch. Without NVIDIA's driver, `auto` is settled at once."""
    if device != "auto":
        return device == "cuda"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def count_gpus() -> int:
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def gpu_names(device: str, count: int) -> list[str]:
    if device == "cuda" and not count:
        raise MarketdimError(
            "MARKETDIM_DEVICE is cuda, but PyTorch finds no CUDA device. "
            "Install NVIDIA's driver and a CUDA build of PyTorch, or set it to auto or cpu."
        )
    return [f"cuda:{index}" for index in range(count)]
