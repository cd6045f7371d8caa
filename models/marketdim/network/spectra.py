"""From a stack to the spectra of its trained networks."""

from collections import defaultdict
from functools import partial

import numpy as np
import torch

from marketdim.arrays import Floats
from marketdim.geometry.stack import Stack
from marketdim.network import FAST_STEPS, PUBLISHED_STEPS, fast, published
from marketdim.network.batches import batch_size, in_batches
from marketdim.network.objective import CODE_UNITS

MAX_ROWS = 4096  # the loss and the spectrum are means over rows, so a taller table is sampled
FAINTEST_AXIS = 0.01  # of the largest singular value; the penalty's jitter would lift fainter axes into the count


def training_rows(scores: Floats) -> Floats:
    """What the default preset trains on, from one table's principal scores (rows, axes)."""
    lengths = np.linalg.norm(scores, axis=0)
    return _unit_scale(_sample(scores[:, : np.count_nonzero(lengths >= FAINTEST_AXIS * lengths[0])]))


def fast_spectra(stack: Stack, sparsity: float | None, steps: int | None) -> list[Floats]:
    """Only windows of one shape train together: padding one to fit another would change how its sums round."""
    device = torch.device(stack.device)
    train = partial(fast.train, sparsity=fast.SPARSITY if sparsity is None else sparsity, steps=steps or FAST_STEPS)
    by_shape: dict[tuple[int, ...], dict[int, Floats]] = defaultdict(dict)
    for index, rows in enumerate(map(training_rows, stack.scores)):
        by_shape[rows.shape][index] = rows
    spectra: list[Floats] = [np.zeros(min(axes, CODE_UNITS)) for axes in stack.axes]
    for shape, windows in by_shape.items():
        size = batch_size(fast.window_bytes(*shape), device)
        for index, spectrum in zip(windows, in_batches(train, list(windows.values()), size, device), strict=True):
            spectra[index][: len(spectrum)] = spectrum
    return spectra


def published_spectra(stack: Stack, sparsity: float | None, steps: int | None) -> list[Floats]:
    spectra = []
    for table in stack.tables:
        pixels = bool(table.min() >= 0 and table.max() <= 1)
        rows = torch.tensor(_sample(table) if pixels else _unit_scale(_sample(table)), dtype=torch.float32)
        spectra.append(published.train(rows.to(stack.device), pixels, sparsity, steps or PUBLISHED_STEPS).cpu().numpy())
    return spectra


def _sample(table: Floats) -> Floats:
    """Rows at even quantiles of their norms, which needs no seed and ignores the rows' order."""
    if len(table) <= MAX_ROWS:
        return table
    by_norm = np.einsum("ij,ij->i", table, table).argsort()
    return table[by_norm[(2 * np.arange(MAX_ROWS) + 1) * len(table) // (2 * MAX_ROWS)]]


def _unit_scale(table: Floats) -> Floats:
    """As float32, with a mean squared row norm of 1."""
    return (table * (np.sqrt(len(table)) / (np.linalg.norm(table) or 1))).astype(np.float32, order="C")
