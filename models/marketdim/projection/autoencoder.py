"""An autoencoder whose code is the map. It starts as PCA, and learns what a flat map misses."""

import numpy as np
import torch
from torch import Tensor, nn

from marketdim.arrays import Floats
from marketdim.projection import pca
from marketdim.projection.points import Map, blockwise, sample

HIDDEN, STEPS, BATCH, RATE = 64, 1500, 128, 0.01
_MAX_FITTED = 20_000
_MAX_COLUMNS = 100  # principal components


def fit(points: Floats, dimensions: int) -> Map:
    points = sample(points, _MAX_FITTED)
    columns = max(min(points.shape[1], _MAX_COLUMNS), dimensions)
    rotate = pca.fit(points, columns)
    scores = rotate(points)
    scale = float(scores[:, 0].std())
    rows = torch.from_numpy(scores / scale).float()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        encoder, decoder = _correction(columns, dimensions), _correction(dimensions, columns)
        batches = torch.randint(len(rows), (STEPS, BATCH))

    def encode(batch: Tensor) -> Tensor:
        return batch[:, :dimensions] + encoder(batch)

    optimizer = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, total_steps=STEPS)
    for picks in batches:
        batch = rows[picks]
        codes = encode(batch)
        rebuilt = nn.functional.pad(codes, (0, columns - dimensions)) + decoder(codes)
        optimizer.zero_grad()
        (rebuilt - batch).square().sum(dim=1).mean().backward()
        optimizer.step()
        schedule.step()

    @torch.no_grad()
    def place(new: Floats) -> Floats:
        return encode(torch.from_numpy(rotate(new) / scale).float()).numpy().astype(np.float64) * scale

    return blockwise(place)


def _correction(inputs: int, outputs: int) -> nn.Sequential:
    """A network with two hidden layers whose output starts at zero."""
    last = nn.Linear(HIDDEN, outputs)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, HIDDEN), nn.SiLU(), last)
