"""The random choices that the simulations share."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from marketdim.arrays import Floats

_Choice = TypeVar("_Choice")


class Draws(np.random.Generator):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """Even in its logarithm."""
        return low * math.pow(high / low, self.random())

    def count(self, low: float, high: float) -> int:
        return int(self.scale(low, high + 1))

    def pick(self, odds: Mapping[_Choice, float]) -> _Choice:
        sums = np.cumsum([*odds.values()])
        return [*odds][sums.searchsorted(self.random() * sums[-1])]

    def factors(self, shape: int | tuple[int, ...], spread: float) -> Floats:
        """Positive multipliers around 1."""
        return np.exp(spread * self.standard_normal(shape))

    def tails(self, shape: tuple[int, ...], heavy: bool) -> Floats:
        """Of unit variance: Gaussian, or Student's with 2.5 to 8 degrees of freedom."""
        if not heavy:
            return self.standard_normal(shape)
        freedom = self.scale(2.5, 8)
        return self.standard_t(freedom, shape) * math.sqrt(1 - 2 / freedom)


def unit_sized(points: Floats) -> Floats:
    """Centred, with a mean variance of 1 in a column."""
    centred = points - points.mean(axis=0)
    return centred / (math.sqrt(np.vdot(centred, centred) / centred.size) or 1)
