"""What the columns' correlation matrix says, without forming it where columns outnumber rows."""

import math
from dataclasses import dataclass

import numpy as np

from marketdim.arrays import Floats
from marketdim.estimators.base import Estimator, Series
from marketdim.geometry.stack import Stack
from marketdim.results import Estimate

_ROUNDING = 1e-12


@dataclass(eq=False)
class Correlations(Estimator):
    name = "correlations"
    series = (
        Series("signal_factors", "How many factors stand out above noise.", "factors", is_count=True),
        Series("mean_correlation", "The mean correlation between two stocks.", "correlation"),
    )

    def measure(self, stack: Stack) -> list[Estimate]:
        return [_estimate(_unit_columns(table)) for table in stack.tables]


def _unit_columns(table: Floats) -> Floats:
    """The columns that vary, centred whatever the preset and of length 1: their products are the correlations."""
    means = table.mean(axis=0)
    centred = table - means
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    varies = lengths > _ROUNDING * math.sqrt(len(table)) * np.abs(means)
    return centred.compress(varies, axis=1) / lengths[varies]


def _estimate(units: Floats) -> Estimate:
    """Noise has no eigenvalue above the edge of Marchenko and Pastur (1967); see Laloux et al. (1999)."""
    rows, columns = units.shape
    if columns < 2:
        return Estimate({"signal_factors": None, "mean_correlation": None}, reason="it needs two columns that vary")
    eigenvalues = np.linalg.eigvalsh(units.T @ units if rows > columns else units @ units.T)
    edge = (1 + math.sqrt(columns / (rows - 1))) ** 2
    sum_of_correlations = np.square(units.sum(axis=1)).sum()
    return Estimate(
        {
            "signal_factors": int((eigenvalues > edge).sum()),
            "mean_correlation": float((sum_of_correlations - columns) / (columns * (columns - 1))),
        }
    )
