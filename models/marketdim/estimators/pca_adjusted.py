"""The `variance` count that all M members would have given, from the N that have prices.

The count is nearly linear in 1 / stocks. With c the interpolated count and c′ its mean over two halves of h stocks,
the line through both gives c + (c − c′)(1/N − 1/M) / (1/h − 1/N).
"""

from dataclasses import dataclass

from marketdim.arrays import Floats
from marketdim.estimators.base import Estimator, Series
from marketdim.estimators.rules import VARIANCE, VarianceThreshold, interpolated_variance_count
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate


@dataclass(eq=False)
class AdjustedPCA(Estimator):
    name = "pca_adjusted"
    series = (Series("pca_variance_adjusted", "The headline, extrapolated to the members that have no usable prices."),)

    variance_threshold: VarianceThreshold = VARIANCE

    def measure(self, stack: Stack) -> list[Estimate]:
        counts = interpolated_variance_count(stack.singular_values, self.variance_threshold).tolist()
        each_window = zip(stack.tables, counts, stack.members, strict=True)
        return [_adjusted(*each, self.variance_threshold) for each in each_window]


def _adjusted(table: Floats, count: float, members: int, threshold: float) -> Estimate:
    stocks = table.shape[1]
    if stocks == members:
        return Estimate({"pca_variance_adjusted": count})
    half = stocks // 2
    halves = [table[:, first : 2 * half : 2].copy() for first in (0, 1)]  # dealt alternately, in ticker order
    if not all(each.any() for each in halves):
        return Estimate({"pca_variance_adjusted": None}, reason="one half of the stocks never moved")
    spectra = Stack(halves, [half, half]).singular_values
    of_halves = float(interpolated_variance_count(spectra, threshold).mean())
    reach = (1 / stocks - 1 / members) / (1 / half - 1 / stocks)
    return Estimate({"pca_variance_adjusted": count + (count - of_halves) * reach})
