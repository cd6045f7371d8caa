"""How unevenly the variance is spread over the principal components."""

from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Estimator, Series
from marketdim.estimators.rules import effective_rank
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate


@dataclass(eq=False)
class Concentration(Estimator):
    name = "concentration"
    series = (
        Series("effective_rank", "How many equal components would spread the variance as evenly."),
        Series("top_share", "The share of the variance in the leading fifth of the components.", "fraction"),
    )

    def measure(self, stack: Stack) -> list[Estimate]:
        return [_estimate(spectrum[:axes]) for spectrum, axes in zip(stack.singular_values, stack.axes, strict=True)]


def _estimate(spectrum: Floats) -> Estimate:
    """`top_share` is the absorption ratio of Kritzman et al. (2011)."""
    shares = np.square(spectrum, dtype=np.float64)
    shares /= shares.sum()
    return Estimate(
        {
            "effective_rank": float(effective_rank(shares)),
            "top_share": float(shares[: max(len(shares) // 5, 1)].sum()),
        }
    )
