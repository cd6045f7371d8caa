"""The `variance` count that all M members would have given, from the N that have prices.

The count is nearly linear in 1 / stocks. With c the interpolated count and c′ its mean over two halves of h stocks,
the line through both gives c + (c − c′)(1/N − 1/M) / (1/h − 1/N).
"""

from marketdim.arrays import Floats
from marketdim.estimators.rules import interpolated_variance_count
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate


def estimate(stack: Stack, method: Method) -> list[Estimate]:
    counts = interpolated_variance_count(stack.singular_values, method.variance_threshold).tolist()
    return [_adjusted(*each, method) for each in zip(stack.tables, counts, stack.members, strict=True)]


def _adjusted(table: Floats, count: float, members: int, method: Method) -> Estimate:
    stocks = table.shape[1]
    if stocks == members:
        return Estimate({"pca_variance_adjusted": count})
    half = stocks // 2
    halves = [table[:, first : 2 * half : 2].copy() for first in (0, 1)]  # dealt alternately, in ticker order
    if not all(each.any() for each in halves):
        return Estimate({"pca_variance_adjusted": None}, reason="one half of the stocks never moved")
    spectra = Stack(halves, [half, half]).singular_values
    of_halves = float(interpolated_variance_count(spectra, method.variance_threshold).mean())
    reach = (1 / stocks - 1 / members) / (1 / half - 1 / stocks)
    return Estimate({"pca_variance_adjusted": count + (count - of_halves) * reach})
