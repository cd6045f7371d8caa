"""Eigenvalues, and what they say for and against each candidate dimension."""

import numpy as np

from marketdim.arrays import Floats

CANDIDATES = 100
FLOOR = 1e-10  # of a spectrum's sum: a smaller eigenvalue is rounding, and counts as zero


def shares(variances: Floats) -> Floats:
    """Each spectrum (..., axes) over its sum."""
    parts = variances / np.maximum(variances.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.where(parts > FLOOR, parts, 0)


def spectra_of(tables: Floats) -> Floats:
    """The shares of the principal axes of centred tables (..., rows, columns), largest first."""
    turned = tables.swapaxes(-1, -2)
    grams = turned @ tables if tables.shape[-2] > tables.shape[-1] else tables @ turned
    return shares(np.linalg.eigvalsh(grams)[..., ::-1])


def padded(values: Floats, length: int) -> Floats:
    """Cut or filled with zeros along the last axis."""
    result = np.zeros((*values.shape[:-1], length))
    result[..., : values.shape[-1]] = values[..., :length]
    return result


def evidence(spectra: Floats) -> Floats:
    """(tables, 5, CANDIDATES) For each d, how the first d of `spectra` (tables, axes) stand out from the rest."""
    used = min(spectra.shape[1], CANDIDATES)
    values = padded(spectra, spectra.shape[1] + 1)
    count, total, squares = (
        np.cumsum(each[:, ::-1], axis=1)[:, ::-1][:, : used + 1] for each in (np.sign(values), values, values**2)
    )
    values, count = values[:, : used + 1], np.maximum(count, 1)
    rest = total / count + FLOOR
    spread = np.maximum(squares / count / rest**2 - 1, 1e-4)
    # Noise whose eigenvalues have this spread ends at an excess of 1 (Marchenko and Pastur, 1967).
    excess = np.log1p(np.maximum(values / rest - 1, 0) / (2 * np.sqrt(spread) + spread))
    logs = np.log(values + FLOOR)
    level = np.log(np.cumsum(values[:, :-1], axis=1) / np.arange(1, used + 1) + FLOOR) - logs[:, :-1]
    gap = np.log1p(10 * np.maximum(logs[:, :-1] - logs[:, 1:], 0))
    drop = np.log1p(np.maximum(logs[:, :-1] - np.log(rest[:, 1:]), 0))
    channels = np.stack([np.log1p(np.abs(level)), gap / 2, drop, 2 * excess[:, :-1], 2 * excess[:, 1:]], axis=1)
    return padded(channels * (values[:, None, :-1] > 0), CANDIDATES)


def outline(spectra: Floats) -> Floats:
    """(tables, 14) The shape of the positive part of each spectrum, however long that is."""
    ranks = np.count_nonzero(spectra, axis=1)[:, None]
    places = np.rint((ranks - 1) * np.array([0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1])).astype(int)
    logs = np.log(spectra + FLOOR)
    steps = np.log(0.01 - np.diff(np.take_along_axis(logs, places, axis=1)))
    purity = np.square(spectra).sum(axis=1, keepdims=True)
    entropy = -(spectra * logs).sum(axis=1, keepdims=True)
    return np.hstack([steps, np.log(ranks), np.log(purity), entropy, np.log(np.abs(purity * ranks - 1) + 1e-3)])
