"""Radial basis networks: f(x) = b + Σ wⱼ exp(−(‖x − cⱼ‖ / hⱼ)ʳ), as in Verleysen (2002).

The centres c come from vector quantisation, each width h is a multiple of its cell's spread, and the weights solve a
ridge regression. r = 2 is the Gaussian kernel. A larger r keeps a kernel selective where distances all look alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from marketdim.arrays import Floats
from marketdim.projection.points import blockwise, centroids, distances

CENTRES = 150
EXPONENTS = (2, 4)
MULTIPLES = (2, 4, 8, 16, 32, 64)
_RIDGES = np.logspace(-14, 0, 15)  # as shares of the largest eigenvalue


@dataclass(frozen=True)
class Network:
    centres: Floats  # (centres, columns)
    spreads: Floats  # (centres,)
    multiple: float
    exponent: float
    weights: Floats  # (centres,)
    bias: float

    def __call__(self, inputs: Floats) -> Floats:
        """(rows, columns) -> (rows,)"""
        return blockwise(lambda rows: self.kernels(rows) @ self.weights + self.bias)(inputs)

    def kernels(self, inputs: Floats) -> Floats:
        """(rows, centres)"""
        return _kernels(distances(inputs, self.centres) / self.spreads, self.multiple, self.exponent)


def fit(inputs: Floats, outcomes: Floats, gap: int = 0, exponents: Sequence[float] = EXPONENTS) -> Network:
    """Tune the widths, the exponent and the ridge on the last quarter of the rows, then fit the weights on all.

    `gap` rows before that quarter are left out of the tuning, as their outcomes overlap it.
    """
    centres = centroids(inputs, min(CENTRES, max(len(inputs) // 4, 1)))
    apart = distances(inputs, centres)
    spreads = _spreads(apart)
    apart /= spreads
    split = len(inputs) * 3 // 4
    early = slice(max(split - gap, 1))
    trials = []
    for exponent, multiple in product(exponents, MULTIPLES):
        kernels = _kernels(apart, multiple, exponent)
        weights, biases = _ridge_path(kernels[early], outcomes[early])
        errors = np.square(kernels[split:] @ weights + biases - outcomes[split:, None]).mean(axis=0)
        trials.append((errors.min(), exponent, multiple, errors.argmin()))
    _, exponent, multiple, ridge = min(trials)
    weights, biases = _ridge_path(_kernels(apart, multiple, exponent), outcomes)
    return Network(centres, spreads, multiple, exponent, weights[:, ridge], float(biases[ridge]))


def _spreads(apart: Floats) -> Floats:
    """(centres,) The root mean square distance in each cell, counting one typical point more: a cell may hold one."""
    cells, squared = apart.argmin(axis=1), np.square(apart.min(axis=1))
    typical = max(squared.mean(), 1e-4 * np.square(apart).mean()) or 1.0
    count = apart.shape[1]
    return np.sqrt((np.bincount(cells, squared, count) + typical) / (np.bincount(cells, minlength=count) + 1))


def _kernels(apart: Floats, multiple: float, exponent: float) -> Floats:
    # Beyond e⁻⁵⁰ a kernel is zero for every purpose, and products of smaller ones are slow denormal numbers.
    return np.exp(-np.minimum(np.square(apart / multiple) ** (exponent / 2), 50))


def _ridge_path(kernels: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    """Weights (centres, ridges) and biases (ridges,), from one decomposition."""
    means = kernels.mean(axis=0)
    centred = kernels - means
    values, vectors = np.linalg.eigh(centred.T @ centred)
    projected = vectors.T @ (centred.T @ (outcomes - outcomes.mean()))
    weights = vectors @ (projected[:, None] / (np.maximum(values, 0)[:, None] + _RIDGES * max(values[-1], 1e-12)))
    return weights, outcomes.mean() - means @ weights
