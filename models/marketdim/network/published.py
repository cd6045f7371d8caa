"""The `paper` preset: the published network in full, trained by Adam from a seeded random start."""

import torch
from torch import Tensor, nn

from marketdim.network import PUBLISHED_STEPS
from marketdim.network.objective import CODE_UNITS, loss, spectrum

RATE = 0.001
SPARSITY = 0.002
PIXEL_SPARSITY = 0.15  # the paper gives no λ; this one was chosen to fit its Table III
SEED = 0


def network(columns: int, pixels: bool = False) -> nn.Sequential:
    """An encoder and a decoder: N → 256 (ReLU) → 128 → 64, and 64 → 128 → 256 (ReLU) → N (tanh or sigmoid)."""
    return nn.Sequential(
        nn.Sequential(nn.Linear(columns, 256), nn.ReLU(), nn.Linear(256, 128), nn.Linear(128, CODE_UNITS)),
        nn.Sequential(
            nn.Linear(CODE_UNITS, 128),
            nn.Linear(128, 256),
            nn.ReLU(),
            nn.Linear(256, columns),
            nn.Sigmoid() if pixels else nn.Tanh(),
        ),
    )


def fit(layers: nn.Sequential, optimizer: torch.optim.Optimizer, rows: Tensor, sparsity: float, steps: int) -> Tensor:
    """Train on all of `rows` (rows, columns) at each step, and return the spectrum (code units,)."""
    encoder, decoder = layers
    for _ in range(steps):
        optimizer.zero_grad()
        codes = encoder(rows)
        loss(rows, codes, decoder(codes), sparsity).backward()
        optimizer.step()
    with torch.no_grad():
        codes = encoder(rows)
        return spectrum(rows, codes, decoder(codes))


def train(rows: Tensor, pixels: bool, sparsity: float | None = None, steps: int = PUBLISHED_STEPS) -> Tensor:
    """`rows` lie in 0 to 1 if they are `pixels`, and otherwise have a mean squared norm of 1."""
    layers = network(rows.shape[1], pixels)
    generator = torch.Generator().manual_seed(SEED)  # on the CPU, so that every device starts alike
    for layer in layers.modules():
        if isinstance(layer, nn.Linear):
            for values in layer.parameters():
                nn.init.uniform_(values, -(layer.in_features**-0.5), layer.in_features**-0.5, generator)
    layers.to(rows.device)
    if sparsity is None:
        sparsity = PIXEL_SPARSITY if pixels else SPARSITY
    return fit(layers, torch.optim.Adam(layers.parameters(), lr=RATE, fused=True), rows, sparsity, steps)
