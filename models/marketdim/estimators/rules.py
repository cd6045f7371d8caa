"""From a spectrum s₁ ≥ s₂ ≥ … ≥ 0 to a count. Spectra lie along the last axis and must not be all zero."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.data.moments import sum_in_order
from marketdim.estimators.base import Estimator, Parameter, Series
from marketdim.results import Estimate

SHARE, CUMULATIVE, VARIANCE = 0.01, 0.9, 0.9
VarianceThreshold = Annotated[float, Parameter(float, 1e-9, 1, "Of the variance rule.")]

_ROUNDING = 1e-12  # a sum that meets its threshold exactly must count as meeting it


def share_count(spectra: Floats, threshold: float) -> Ints:
    """How many sᵢ / Σs are at least `threshold`."""
    return (spectra >= (threshold - _ROUNDING) * spectra.sum(axis=-1, keepdims=True)).sum(axis=-1)


def cumulative_count(spectra: Floats, threshold: float) -> Ints:
    """The fewest sᵢ whose sum reaches `threshold` of Σs."""
    sums = np.cumsum(spectra, axis=-1, dtype=np.float64)
    return (sums < (threshold - _ROUNDING) * sums[..., -1:]).sum(axis=-1) + 1


def variance_count(spectra: Floats, threshold: float) -> Ints:
    """The fewest sᵢ² whose sum reaches `threshold` of Σs²."""
    return cumulative_count(np.square(spectra, dtype=np.float64), threshold)


def interpolated_variance_count(spectra: Floats, threshold: float) -> Floats:
    """The `variance` count with its last component counted in part; its ceiling is the count itself."""
    variances = np.square(spectra, dtype=np.float64)
    sums = np.cumsum(variances, axis=-1)
    last = cumulative_count(variances, threshold)[..., None] - 1
    surplus = np.take_along_axis(sums, last, axis=-1) - threshold * sums[..., -1:]
    return (last + 1 - surplus / np.take_along_axis(variances, last, axis=-1))[..., 0]


def effective_rank(variances: Floats) -> Floats:
    """exp of the entropy of the variances' shares (Roy and Vetterli, 2007); NaN where there is no variance."""
    totals = sum_in_order(variances)
    shares = variances / np.where(totals > 0, totals, 1)[..., None]
    entropies = -sum_in_order(shares * np.log(np.where(shares > 0, shares, 1)))
    return np.where(totals > 0, np.exp(entropies), np.nan)


def count_series(name: str, components: str) -> tuple[Series, ...]:
    templates = {
        "share": f"How many {components} each carry at least {{share_threshold}} of the spectrum.",
        "cumulative": f"The fewest {components} that add up to {{cumulative_threshold}} of the spectrum.",
        "variance": f"The fewest {components} that explain {{variance_threshold}} of the variance.",
    }
    return tuple(Series(f"{name}_{rule}", template, is_count=True) for rule, template in templates.items())


@dataclass(eq=False, kw_only=True)
class Counting(Estimator):
    """An estimator that finds a spectrum, and reads it by the three rules."""

    share_threshold: Annotated[
        float, Parameter(float, 1e-9, 1, "Of the share rule.  [default: 0.01 × 60 / window]")
    ] = SHARE
    cumulative_threshold: Annotated[float, Parameter(float, 1e-9, 1, "Of the cumulative rule.")] = CUMULATIVE
    variance_threshold: VarianceThreshold = VARIANCE

    def counted(self, spectra: Floats, lengths: Sequence[int] | None = None) -> list[Estimate]:
        """The three counts of each spectrum (windows, components).

        Where spectra were padded with zeros to share an array, `lengths` gives each its own length back.
        """
        counts = zip(
            share_count(spectra, self.share_threshold).tolist(),
            cumulative_count(spectra, self.cumulative_threshold).tolist(),
            variance_count(spectra, self.variance_threshold).tolist(),
            strict=True,
        )
        names, lengths = [each.name for each in self.series], lengths or [spectra.shape[1]] * len(spectra)
        return [
            Estimate(dict(zip(names, values, strict=True)), spectrum[:length])
            for values, spectrum, length in zip(counts, spectra, lengths, strict=True)
        ]

    def uncounted(self, reason: str) -> Estimate:
        """The answer for a window that has no spectrum."""
        return Estimate({each.name: None for each in self.series}, reason=reason)
