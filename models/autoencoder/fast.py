"""The default preset: the paper's network, started as the identity on the principal axes and trained by SGD.

SGD commutes with rotations, gradients stay in the span of the rows, units that start at zero stay there, and tanh is
nearly linear at this scale. So on a axes and k = min(a, 64) code units the same training is that of

    a → 2k (ReLU) → k → k (the code) → k → 2k (ReLU) → a

and many windows share each matrix product. The gradients are written out, over buffers that are allocated once.
"""

import torch
from torch import Tensor

from models.autoencoder.objective import CODE_UNITS, penalty_gradient, spectrum

RATE, MOMENTUM = 0.03, 0.9
SPARSITY, STEPS = 0.02, 40


@torch.inference_mode()
def train(scores: Tensor, sparsity: float = SPARSITY, steps: int = STEPS) -> Tensor:
    """Scores (windows, rows, axes), with a mean squared row norm of 1, to spectra (windows, code units).

    Activations are (windows, units + 1, rows). The last unit is the constant 1, so a bias is one more weight.
    """
    windows, rows, axes = scores.shape
    units = min(axes, CODE_UNITS)
    targets = scores.mT.contiguous()
    inputs = torch.cat([targets, torch.ones_like(targets[:, :1])], dim=1)
    first, *later = _identity(axes, units, scores)

    # The first layer's input X never changes, so its output is trained directly: the weights' step, times X.
    starts = [first @ inputs, *later]
    gram = inputs.mT @ inputs if rows <= 2 * axes else None
    state = torch.cat([start.expand(windows, -1, -1).flatten() for start in starts])
    velocity = torch.zeros_like(state)
    p1, w2, w3, w4, w5, w6 = _layers(state, starts, windows)
    v1, v2, v3, v4, v5, v6 = _layers(velocity, starts, windows)
    a1, g1, a5, g5 = (torch.empty_like(p1) for _ in range(4))
    a2, g2, a3, g3, a4, g4 = (scores.new_zeros(windows, units + 1, rows) for _ in range(6))
    error = torch.empty_like(targets)
    codes, code_gradient = a3[:, :units].mT, g3[:, :units].mT
    constants = [each[:, -1] for each in (v1, v2, v3, v4, v5)]

    for step in range(steps + 1):
        torch.clamp_min(p1, 0, out=a1)
        torch.bmm(w2, a1, out=a2)
        torch.bmm(w3, a2, out=a3)
        torch.bmm(w4, a3, out=a4)
        torch.bmm(w5, a4, out=a5).relu_()
        torch.bmm(w6, a5, out=error).sub_(targets)
        if step == steps:
            break

        _through_relu(torch.bmm(w6.mT, error, out=g5), a5)
        torch.bmm(w5.mT, g5, out=g4)
        penalty_gradient(codes, out=code_gradient)
        g3[:, -1] = 0
        g3.baddbmm_(w4.mT, g4, beta=sparsity)
        torch.bmm(w3.mT, g3, out=g2)
        _through_relu(torch.bmm(w2.mT, g2, out=g1), a1)

        v1.baddbmm_(*((g1 @ inputs.mT, inputs) if gram is None else (g1, gram)), beta=MOMENTUM)
        for speed, gradient, source in ((v2, g2, a1), (v3, g3, a2), (v4, g4, a3), (v5, g5, a4), (v6, error, a5)):
            speed.baddbmm_(gradient, source.mT, beta=MOMENTUM)
        torch._foreach_zero_(constants)
        state.sub_(velocity, alpha=RATE / rows)

    return spectrum(scores, codes, error.mT + scores)


def _identity(axes: int, units: int, like: Tensor) -> list[Tensor]:
    """Six layers (outputs, inputs + 1) that pass on the leading axes, as relu(x) − relu(−x), and the constant."""
    eye = torch.eye(axes, dtype=like.dtype, device=like.device)
    leading, same, one = eye[:units], eye[:units, :units], eye[:1, :1]
    split, merge = torch.cat([leading, -leading]), torch.cat([same, -same], dim=1)
    hidden = [torch.block_diag(layer, one) for layer in (split, merge, same, same, merge.T)]
    return [*hidden, torch.nn.functional.pad(split.T, (0, 1))]


def _layers(flat: Tensor, starts: list[Tensor], windows: int) -> list[Tensor]:
    """Contiguous views of one buffer, so that a step of SGD is one operation."""
    shapes = [start.shape[-2:] for start in starts]
    parts = flat.split([windows * height * width for height, width in shapes])
    return [part.view(windows, *shape) for part, shape in zip(parts, shapes, strict=True)]


def _through_relu(gradient: Tensor, activation: Tensor) -> None:
    torch.ops.aten.threshold_backward.grad_input(gradient, activation, 0, grad_input=gradient)
