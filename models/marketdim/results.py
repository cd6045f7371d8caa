"""What estimators return."""

from dataclasses import dataclass, field
from datetime import date

from marketdim.arrays import Floats
from marketdim.data.splits import Doubt


@dataclass(frozen=True)
class Estimate:
    """One estimator's answer for one window. A value of None is undefined there, for `reason`."""

    values: dict[str, float | None]
    spectrum: Floats | None = None  # descending; the values that the counts were read from
    reason: str | None = None


@dataclass(frozen=True)
class WindowResult:
    """Everything computed for one date. `insufficient` says why a window has no estimates at all."""

    day: date
    used: tuple[str, ...]
    excluded: dict[str, str]  # ticker -> gaps, stale or outlier; with `used`, these are the date's members
    estimates: dict[str, Estimate] = field(default_factory=dict)  # by estimator
    failures: dict[str, str] = field(default_factory=dict)  # estimator -> error
    insufficient: str | None = None
    device: str = "cpu"
    doubts: list[Doubt] = field(default_factory=list)
    features: Floats | None = None  # the inputs of the headline's forecast, if they were asked for

    @property
    def values(self) -> dict[str, float | None]:
        """Every series, to the 6 significant digits that are published."""
        return {
            name: None if value is None else significant(value)
            for estimate in self.estimates.values()
            for name, value in estimate.values.items()
        }


def significant(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.6g}")
