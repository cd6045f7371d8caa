"""A sparse autoencoder: the spectrum is the mean of its code's sorted magnitudes."""

from collections import defaultdict
from functools import partial

import numpy as np
import torch

from models.arrays import Floats
from models.autoencoder import fast, published
from models.autoencoder.batches import batch_size, in_batches
from models.autoencoder.objective import CODE_UNITS
from models.method import Method
from models.results import Estimate
from models.rules import counted, uncounted
from models.stack import Stack

MAX_ROWS = 4096  # the loss and the spectrum are means over rows, so a taller table is sampled
FAINTEST_AXIS = 1e-4  # of the largest singular value; training would amplify the rounding noise of fainter axes


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    spectra = _published_spectra(stack, method) if method.is_paper else _fast_spectra(stack, method)
    return [
        counted("autoencoder", spectrum[None].astype(np.float64), method)[0]
        if np.isfinite(spectrum).all() and spectrum.any()
        else uncounted("autoencoder", "training did not converge; try another --sparsity or --steps")
        for spectrum in spectra
    ]


def _fast_spectra(stack: Stack, method: Method) -> list[Floats]:
    """Windows of equal rank train together, so that none is padded to fit another."""
    device = torch.device(stack.device)
    sparsity = fast.SPARSITY if method.sparsity is None else method.sparsity
    train = partial(fast.train, sparsity=sparsity, steps=method.steps or fast.STEPS)
    by_shape: dict[tuple[int, ...], dict[int, Floats]] = defaultdict(dict)
    for index, scores in enumerate(stack.scores):
        lengths = np.linalg.norm(scores, axis=0)
        rows = _unit_scale(_sample(scores[:, : np.count_nonzero(lengths >= FAINTEST_AXIS * lengths[0])]))
        by_shape[rows.shape][index] = rows
    spectra = [np.zeros(min(axes, CODE_UNITS), dtype=np.float32) for axes in stack.axes]
    for shape, windows in by_shape.items():
        size = batch_size(fast.window_bytes(*shape), device)
        trained = in_batches(train, np.stack(list(windows.values())), size, device)
        for index, spectrum in zip(windows, trained, strict=True):
            spectra[index][: len(spectrum)] = spectrum
    return list(spectra)


def _published_spectra(stack: Stack, method: Method) -> list[Floats]:
    spectra = []
    for table in stack.tables:
        pixels = bool(table.min() >= 0 and table.max() <= 1)
        rows = _sample(table).astype(np.float32) if pixels else _unit_scale(_sample(table))
        on_device = torch.tensor(rows, device=stack.device)
        spectra.append(published.train(on_device, pixels, method.sparsity, method.steps or published.STEPS))
    return [spectrum.cpu().numpy() for spectrum in spectra]


def _sample(table: Floats) -> Floats:
    """Rows at even quantiles of their norms, which needs no seed and ignores the rows' order."""
    if len(table) <= MAX_ROWS:
        return table
    by_norm = np.einsum("ij,ij->i", table, table).argsort()
    return table[by_norm[(2 * np.arange(MAX_ROWS) + 1) * len(table) // (2 * MAX_ROWS)]]


def _unit_scale(table: Floats) -> Floats:
    """As float32, with a mean squared row norm of 1."""
    return (table * (np.sqrt(len(table)) / np.linalg.norm(table))).astype(np.float32, order="C")
