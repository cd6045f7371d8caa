"""The network's inputs. They depend on the ratios of distances between rows alone.

So no rotation, shift or scale changes them, nor the order of rows or columns, nor a constant column.
"""

from typing import NamedTuple

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.learned import neighbourhoods as local
from marketdim.learned.spectra import CANDIDATES, FLOOR, evidence, outline, padded, shares, spectra_of

FEWEST_ROWS, MOST_ROWS = 20, 4000
_ANCHORS = 128
_QUANTILES = np.array([0, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 1])


class Features(NamedTuple):
    overall: Floats  # (tables, measures)
    by_candidate: Floats  # (tables, CANDIDATES, channels)
    ceiling: Floats  # (tables,) the rank, or infinity where the rows are too few to show it


def features_of(scores: Floats) -> Features:
    """From the principal scores (tables, rows, axes) of centred tables whose rows all differ."""
    count, rows, _ = scores.shape
    spectra = shares(np.einsum("tra,tra->ta", scores, scores))
    ranks = np.count_nonzero(spectra, axis=1)
    lengths = np.einsum("tra,tra->tr", scores, scores)
    # Ordered by their distance from the centre, the rows give anchors that their order in the table cannot change.
    tables = local.rows_of(scores, lengths.argsort(axis=1)) / np.sqrt(lengths.mean(axis=1))[:, None, None]
    squares = np.square(tables)
    anchors = local.evenly(rows, _ANCHORS)
    squared = local.squared_distances(tables, anchors)
    near = local.nearest_first(squared)
    sizes = _row_sizes(squares, spectra, ranks)
    steadied = _steadied_spectra(tables, sizes)
    whitened = tables / np.sqrt((spectra + 1e-3 * spectra[:, :1]) * ranks[:, None])[:, None]
    growth = local.growth(np.take_along_axis(squared, near[..., 1:], axis=2))
    spans_all = ranks >= rows - 2
    overall = [
        np.column_stack([np.full(count, np.log(rows)), ranks / rows, spans_all]),
        outline(spectra),
        outline(steadied),
        _spread(squares.sum(axis=2)),
        _spread(sizes),
        _spread(np.einsum("tra,tra->tr", whitened, whitened)),
        growth,
        _growth_of(whitened),
        growth - _growth_of(_shuffled(tables)),
        local.angles(tables, near[:, local.evenly(len(anchors), 24 if rows <= _ANCHORS else 64)]),
    ]
    by_candidate = [
        evidence(spectra),
        evidence(steadied),
        _of_axes(tables, squares, spectra, near),
        local.patches(tables, near),
    ]
    return Features(
        np.hstack(overall).astype(np.float32),
        np.ascontiguousarray(np.concatenate(by_candidate, axis=1).swapaxes(1, 2), dtype=np.float32),
        np.where(spans_all, np.inf, ranks).astype(np.float32),
    )


def _row_sizes(squares: Floats, spectra: Floats, ranks: Ints) -> Floats:
    """(tables, rows) How large each row's noise is: its squared Mahalanobis length among the others, with a ridge."""
    rows = squares.shape[1]
    ridge = np.take_along_axis(spectra, ranks[:, None] // 2, axis=1)
    leverage = np.einsum("tra,ta->tr", squares, 1 / (rows * (spectra + ridge)))
    return leverage / np.maximum(1 - 1 / rows - leverage, 1e-6)


def _steadied_spectra(tables: Floats, sizes: Floats) -> Floats:
    """With every row's noise made equal, so that a wild day does not pass for a factor."""
    weights = 1 / (sizes + 0.1 * np.median(sizes, axis=1, keepdims=True) + FLOOR)[..., None]
    centre = (weights.swapaxes(1, 2) @ tables) / weights.sum(axis=1, keepdims=True)
    return spectra_of((tables - centre) * np.sqrt(weights))


def _growth_of(tables: Floats) -> Floats:
    squared = local.squared_distances(tables, local.evenly(tables.shape[1], _ANCHORS // 2))
    return local.growth(np.sort(squared, axis=2)[..., 1:])


def _shuffled(tables: Floats) -> Floats:
    """With each axis in an order of its own. That keeps the spectrum, and undoes any curved surface."""
    _, rows, axes = tables.shape
    order = np.random.default_rng(0).permutation(rows)
    return tables[:, np.resize(order, rows + axes)[np.arange(rows)[:, None] + np.arange(axes)], np.arange(axes)]


def _spread(values: Floats) -> Floats:
    """(tables, 10) The shape of the distribution of positive `values` (tables, rows), whatever their scale."""
    relative = np.sort(values, axis=1) / values.mean(axis=1, keepdims=True)
    logs = np.log(relative + 1e-6)
    steps = np.diff(logs[:, np.rint(_QUANTILES * (values.shape[1] - 1)).astype(int)])
    return np.log(np.column_stack([steps, relative.std(axis=1), logs.std(axis=1)]) + 1e-3)


def _of_axes(tables: Floats, squares: Floats, spectra: Floats, near: Ints) -> Floats:
    """(tables, 4, CANDIDATES) Of each axis and the next: its kurtosis, and how much neighbours differ along it."""
    used = CANDIDATES + 1
    variances, squares = spectra[:, :used] + FLOOR, squares[..., :used]
    kurtosis = np.einsum("tra,tra->ta", squares, squares) / squares.shape[1] / variances**2
    ends = local.rows_of(tables[..., :used], near[..., :3])
    steps = ends[:, :, 1:] - ends[:, :, :1]
    roughness = np.einsum("tnka,tnka->ta", steps, steps) / (2 * near.shape[1]) / variances
    both = np.stack([np.log(kurtosis / 3 + 0.01), np.log(roughness / 2 + 0.01) / 2], axis=1)
    both = padded(both * (spectra[:, None, :used] > 0), used)
    return np.concatenate([both[..., :-1], both[..., 1:]], axis=1)
