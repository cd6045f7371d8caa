"""Principal component analysis: the spectrum is the window's singular values."""

from dataclasses import dataclass

from marketdim.estimators.rules import Counting, count_series
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate


@dataclass(eq=False)
class PCA(Counting):
    """`dimension_` is the fewest components that explain `variance_threshold` of the variance."""

    name = "pca"
    series = count_series(name, "principal components")

    def measure(self, stack: Stack) -> list[Estimate]:
        return self.counted(stack.singular_values, stack.axes)
