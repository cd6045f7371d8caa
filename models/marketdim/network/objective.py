"""What both presets minimise, and what they read from a trained network.

A row x with code z and reconstruction x̂ costs ½‖x − x̂‖² + λ‖z‖₁/‖z‖₂. Tensors are (..., rows, units).
"""

import torch
from torch import Tensor

CODE_UNITS = 64
NORM_FLOOR = 0.2  # on ‖z‖₂, or the penalty's gradient is unbounded for a row near the mean


def loss(rows: Tensor, codes: Tensor, outputs: Tensor, sparsity: float) -> Tensor:
    """(...) The mean cost of a row."""
    penalty = codes.abs().sum(-1) / torch.linalg.vector_norm(codes, dim=-1).clamp_min(NORM_FLOOR)
    return (0.5 * (outputs - rows).square().sum(-1) + sparsity * penalty).mean(-1)


def penalty_gradient(codes: Tensor, out: Tensor) -> None:
    """Write the gradient of ‖z‖₁/‖z‖₂ to `out`: sign(z)/‖z‖₂ − z‖z‖₁/‖z‖₂³, less its last term under the floor."""
    torch.sign(codes, out=out)
    squares = (codes * codes).sum(-1, keepdim=True)
    pull = (codes * out).sum(-1, keepdim=True).mul_(squares > NORM_FLOOR**2)
    squares.clamp_min_(NORM_FLOOR**2)
    out.addcmul_(codes, pull.div_(squares), value=-1).div_(squares.sqrt_())


def spectrum(rows: Tensor, codes: Tensor, outputs: Tensor) -> Tensor:
    """(..., units) The singular value proxies: sort each row's |z| in descending order, and average each column.

    They are NaN for a network that rebuilds its rows no better than zeros would: its code says nothing about them.
    """
    proxies = codes.abs().contiguous().sort(dim=-1, descending=True).values.mean(-2)
    learnt = (outputs - rows).square().sum((-2, -1)) < rows.square().sum((-2, -1))
    return proxies.where(learnt[..., None], torch.nan)
