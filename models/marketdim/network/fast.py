"""The default preset: the paper's network, started as the identity on the principal axes and trained by SGD.

SGD commutes with rotations, gradients stay in the span of the rows, units that start at zero stay there, and tanh is
nearly linear at this scale. So on a axes and k = min(a, 64) code units the same training is that of

    a → 2k (ReLU) → k → k (the code) → k → 2k (ReLU) → a

and many windows share each call. Nothing here reads a value back, so a GPU never waits for the host.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from marketdim.network import FAST_STEPS
from marketdim.network.objective import CODE_UNITS, penalty_gradient, spectrum

RATE, MOMENTUM = 0.03, 0.9
SPARSITY = 0.02
_LANES = 8  # matrix products are fastest on multiples of this; rows and units added as zeros stay zero


@torch.inference_mode()
def train(scores: Tensor, sparsity: float = SPARSITY, steps: int = FAST_STEPS) -> Tensor:
    """From scores (windows, rows, axes) with a mean squared row norm of 1, to spectra (windows, code units).

    Layer i has weights wᵢ, their velocity vᵢ, an output aᵢ (windows, units + 1, rows) and the loss's gradient gᵢ
    there. The last unit is the constant 1, so that a bias is one more weight and needs no operation of its own.
    """
    windows, rows, axes = scores.shape
    units = min(axes, CODE_UNITS)
    inputs = pad(pad(scores.mT, (0, 0, 0, 1), value=1), (0, -rows % _LANES)).contiguous()
    targets = inputs[:, :axes].contiguous()

    # The inputs X never change, so we train p₁ = w₁X in place of w₁. Its gradient g₁XᵀX is then one product.
    first, *later = _identity(axes, units, scores)
    starts = [first.expand(windows, -1, -1).bmm(inputs), *(layer.expand(windows, -1, -1) for layer in later)]
    gram = inputs.mT @ inputs if rows <= 2 * axes else None  # larger than X itself for a tall table
    state = torch.cat([start.flatten() for start in starts])  # one buffer, so that a step of SGD is one operation
    velocity = torch.zeros_like(state)
    p1, w2, w3, w4, w5, w6 = _views(state, starts)
    v1, v2, v3, v4, v5, v6 = _views(velocity, starts)
    a1, g1, a5, g5 = (torch.empty_like(p1) for _ in range(4))
    a2, g2, a3, g3, a4, g4 = (torch.zeros_like(p1[:, : units + 1]) for _ in range(6))
    error = torch.empty_like(targets)
    codes = a3[:, :units].mT
    fixed = [speed[:, -1] for speed in (v1, v2, v3, v4, v5)] + [g3[:, -1]]  # what feeds the constant unit

    def forward() -> None:
        torch.clamp_min(p1, 0, out=a1)
        torch.bmm(w2, a1, out=a2)
        torch.bmm(w3, a2, out=a3)
        torch.bmm(w4, a3, out=a4)
        torch.bmm(w5, a4, out=a5).relu_()
        torch.bmm(w6, a5, out=error).sub_(targets)

    for _ in range(steps):
        forward()
        _through_relu(torch.bmm(w6.mT, error, out=g5), a5)
        torch.bmm(w5.mT, g5, out=g4)
        penalty_gradient(codes, out=g3[:, :units].mT)
        g3.baddbmm_(w4.mT, g4, beta=sparsity)
        torch.bmm(w3.mT, g3, out=g2)
        _through_relu(torch.bmm(w2.mT, g2, out=g1), a1)

        v1.baddbmm_(*((g1 @ inputs.mT, inputs) if gram is None else (g1, gram)), beta=MOMENTUM)
        for speed, gradient, source in ((v2, g2, a1), (v3, g3, a2), (v4, g4, a3), (v5, g5, a4), (v6, error, a5)):
            speed.baddbmm_(gradient, source.mT, beta=MOMENTUM)
        for each in fixed:
            each.zero_()
        state.sub_(velocity, alpha=RATE / rows)  # the gradients are sums over rows, and the loss is their mean

    forward()
    return spectrum(scores, codes[:, :rows], error.mT[:, :rows] + scores)


def window_bytes(rows: int, axes: int) -> int:
    """An upper bound on the memory that `train` needs for each window."""
    rows, axes, units = rows + _LANES, axes + 1, min(axes, CODE_UNITS) + _LANES // 2
    weights = 2 * units * (rows + 3 * units + axes)
    return 4 * (2 * weights + rows * (22 * units + 8 * axes))


def _identity(axes: int, units: int, like: Tensor) -> list[Tensor]:
    """Six layers (outputs, inputs) that pass on the constant, and the leading axes as relu(x) − relu(−x)."""
    eye = torch.eye(axes, dtype=like.dtype, device=like.device)
    leading, same, one = eye[:units], eye[:units, :units], eye[:1, :1]
    split = pad(torch.cat([leading, -leading]), (0, 0, 0, -(2 * units + 1) % _LANES))
    merge = split[:, :units].T
    hidden = [torch.block_diag(layer, one) for layer in (split, merge, same, same, merge.T)]
    return [*hidden, pad(split.T, (0, 1))]


def _views(flat: Tensor, shaped: list[Tensor]) -> list[Tensor]:
    parts = flat.split([each.numel() for each in shaped])
    return [part.view(each.shape) for part, each in zip(parts, shaped, strict=True)]


def _through_relu(gradient: Tensor, activation: Tensor) -> None:
    torch.ops.aten.threshold_backward.grad_input(gradient, activation, 0, grad_input=gradient)
