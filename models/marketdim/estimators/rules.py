"""From a spectrum s₁ ≥ s₂ ≥ … ≥ 0 to a count. Spectra lie along the last axis and must not be all zero."""

from collections.abc import Sequence

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.method import Method
from marketdim.results import Estimate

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


def counted(name: str, spectra: Floats, method: Method, lengths: Sequence[int] | None = None) -> list[Estimate]:
    """The three counts of each spectrum (windows, components), as the series of estimator `name`.

    Where spectra were padded with zeros to share an array, `lengths` gives each its own length back.
    """
    counts = {
        f"{name}_share": share_count(spectra, method.share).tolist(),
        f"{name}_cumulative": cumulative_count(spectra, method.cumulative_threshold).tolist(),
        f"{name}_variance": variance_count(spectra, method.variance_threshold).tolist(),
    }
    lengths = lengths or [spectra.shape[1]] * len(spectra)
    return [
        Estimate({series: values[index] for series, values in counts.items()}, spectrum[:length])
        for index, (spectrum, length) in enumerate(zip(spectra, lengths, strict=True))
    ]


def uncounted(name: str, reason: str) -> Estimate:
    """The answer of estimator `name` for a window that has no spectrum."""
    return Estimate({f"{name}_{rule}": None for rule in ("share", "cumulative", "variance")}, reason=reason)
