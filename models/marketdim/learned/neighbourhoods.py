"""What tables (tables, rows, axes) look like from a few of their rows, the anchors, at several scales."""

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.learned.spectra import CANDIDATES, FLOOR, evidence, padded, spectra_of

RANKS = np.array([1, 2, 4, 8, 16, 32, 64, 128])  # of the neighbours whose distances are compared
PATCHES = {5: 20, 10: 12, 20: 6, 44: 4, 128: 2}  # neighbours in a patch -> how many patches a small table gets
_SMALL = 150  # rows; a larger table gets twice the patches
_CLOSEST = 1e-12  # squared distance, where the rows' mean squared length is 1
_SMALLEST_RATIO = 1e-4


def evenly(total: int, count: int) -> Ints:
    """Up to `count` evenly spaced indices below `total`."""
    count = min(count, total)
    return (2 * np.arange(count) + 1) * total // (2 * count)


def rows_of(tables: Floats, indices: Ints) -> Floats:
    """(tables, ..., axes) Each table's own rows at `indices` (tables, ...)."""
    return tables[np.arange(len(tables)).reshape(-1, *[1] * (indices.ndim - 1)), indices]


def squared_distances(tables: Floats, anchors: Ints) -> Floats:
    """(tables, anchors, rows) With −1 for an anchor itself, which so sorts first."""
    lengths = np.einsum("tra,tra->tr", tables, tables)
    squared = (-2 * tables[:, anchors]) @ tables.swapaxes(1, 2)
    squared += lengths[:, None]
    squared += lengths[:, anchors, None]
    np.maximum(squared, _CLOSEST, out=squared)
    squared[:, np.arange(len(anchors)), anchors] = -1
    return squared


def nearest_first(squared: Floats) -> Ints:
    """(tables, anchors, up to 129) Each anchor, then its neighbours."""
    if squared.shape[2] <= 2 * RANKS[-1]:
        return squared.argsort(axis=2)[..., : RANKS[-1] + 1]
    near = squared.argpartition(RANKS[-1], axis=2)[..., : RANKS[-1] + 1]
    return np.take_along_axis(near, np.take_along_axis(squared, near, axis=2).argsort(axis=2), axis=2)


def growth(ascending: Floats) -> Floats:
    """(tables, 56) How distances grow from each of RANKS to the next: overall, where it is dense and where sparse.

    `ascending` (tables, anchors, neighbours) holds squared distances, without the anchor's own.
    """
    ranks = RANKS[: ascending.shape[2].bit_length()]
    logs: Floats = np.log(ascending[..., ranks - 1]) / 2
    # Densest first. Mutual neighbours tie exactly, and rounding must not be what orders them.
    logs = rows_of(logs, (logs[..., 3] + 1e-6 * logs.mean(axis=2)).argsort(axis=1))
    steps = np.diff(logs) + _SMALLEST_RATIO
    third = steps.shape[1] // 3
    mean = steps.mean(axis=1)
    parts = [np.log(each.mean(axis=1) / mean) for each in (steps[:, :third], steps[:, -third:])]
    measures = [
        -np.log(mean),
        *parts,
        np.log(steps).mean(axis=1) - np.log(mean),
        np.log(steps.std(axis=1) / mean + 0.01),
        np.log(logs[..., 1:].std(axis=1) / mean + 0.01),
        np.arcsinh(logs[..., 1:].mean(axis=1)),
        np.log(np.abs(logs[..., 1:].mean(axis=1) - np.log(2) / 2) / mean + 0.01),
    ]
    return padded(np.stack(measures, axis=1), len(RANKS) - 1).reshape(len(logs), -1)


def angles(tables: Floats, near: Ints) -> Floats:
    """(tables, 18) Of the directions from an anchor to its nearest 2, 5 and 12 neighbours."""
    offsets = rows_of(tables, near[..., 1:13]) - rows_of(tables, near[..., :1])
    products = offsets @ offsets.swapaxes(2, 3)
    lengths = np.sqrt(np.einsum("taii->tai", products) + _CLOSEST)
    first, second = np.tril_indices(12, -1)
    every = products[..., first, second] / (lengths[..., first] * lengths[..., second])
    measures = []
    for count in (2, 5, 12):
        cosines = every[..., : count * (count - 1) // 2]
        means, squares = cosines.mean(axis=2), np.square(cosines).mean(axis=2)
        measures += [means.mean(axis=1), np.abs(cosines).mean(axis=2).mean(axis=1)]
        positive = (squares.mean(axis=1), means.var(axis=1), squares.var(axis=1), (squares - means**2).mean(axis=1))
        measures += [np.log(each + 1e-4) for each in positive]
    return np.stack(measures, axis=1)


def patches(tables: Floats, near: Ints) -> Floats:
    """(tables, 30, CANDIDATES) For each size of patch, the evidence of its typical spectrum, and its widest gaps."""
    count, rows, _ = tables.shape
    channels = np.zeros((count, len(PATCHES), 6, CANDIDATES))
    for place, (size, few) in enumerate(PATCHES.items()):
        if 2 * size <= rows:
            points = rows_of(tables, near[:, evenly(near.shape[1], few if rows <= _SMALL else 2 * few), : size + 1])
            logs = np.log(padded(spectra_of(points - points.mean(axis=2, keepdims=True)), size + 1) + FLOOR)
            typical = np.exp(logs.mean(axis=1)) - FLOOR
            channels[:, place, :5] = evidence(np.where(typical > FLOOR, typical, 0))
            channels[:, place, 5] = padded(np.log1p(np.abs(np.diff(logs)).max(axis=1)), CANDIDATES)
            channels[:, place, :, size - 1 :] = 0  # so few points end there, whatever the dimension
    return channels.reshape(count, -1, CANDIDATES)
