"""A series, and what is reported of its forecasts. Without dates, a row is known by its number, from 1."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from marketdim.arrays import Days, Floats
from marketdim.forecasting.selection import CHAIN, LINEAR, NO_CHANGE
from marketdim.forecasting.walk import MODEL, Walk
from marketdim.results import significant

_NOTES = {
    CHAIN: "The chain beat both baselines on validation data, so the forecast is the chain's.",
    LINEAR: "The chain did not clearly beat both baselines on validation data, so the forecast is the linear model's.",
    NO_CHANGE: 'No model clearly beat the baselines on validation data, so the forecast is "no change".',
}


@dataclass(frozen=True)
class SeriesTable:
    name: str
    target: Floats  # (rows,) float64, all finite: rows without a value are left out
    others: dict[str, Floats]  # (rows,) each, NaN where missing
    days: Days | None  # (rows,) oldest first; None without a column of dates

    @property
    def inputs(self) -> Floats:
        """(rows, others)"""
        return np.array(list(self.others.values())).reshape(len(self.others), len(self.target)).T


def summary(series: SeriesTable, walk: Walk) -> dict[str, Any]:
    """The scores cover all fits; `validation` and `chain` describe the latest, which made `forecast`."""
    fit, names, labels = walk.fits[-1], list(series.others), _labels(series)
    scored = walk.origins[: -walk.horizon]
    return {
        "column": series.name,
        "horizon": walk.horizon,
        "forecast": {"origin": labels[-1], "last": series.target[-1], "value": walk.forecasts[MODEL][-1]},
        "forecaster": fit.choice.forecaster,
        "note": _NOTES[fit.choice.forecaster],
        "scored": {"forecasts": len(scored), "first_origin": labels[scored[0]], "last_origin": labels[scored[-1]]},
        "rmse": _rounded(walk.rmse()),
        "correct_signs": _rounded({name: each and asdict(each) for name, each in walk.signs().items()}),
        "validation": _rounded(fit.choice.validation),
        "chain": {
            "works_on": ("log " if fit.in_logs else "") + ("levels" if fit.reverts else "changes"),
            "other_columns": [names[index] for index in fit.others],
            **_rounded(asdict(fit.choice.design)),
            "used_dimension": fit.choice.design.used_dimension,
        },
        "fits": [{"origin": labels[each.origin], "forecaster": each.choice.forecaster} for each in walk.fits],
    }


def forecast_table(series: SeriesTable, walk: Walk) -> dict[str, list[Any]]:
    """One row per origin. The outcome of the last few is not known yet."""
    key, labels = "row" if series.days is None else "date", _labels(series)[walk.origins[0] :]
    unknown = [None] * walk.horizon
    return {
        key: labels,
        f"target_{key}": labels[walk.horizon :] + unknown,
        "actual": walk.outcomes.tolist() + unknown,
        **{name: values.tolist() for name, values in walk.forecasts.items()},
        "forecaster": walk.forecasters,
    }


def _labels(series: SeriesTable) -> list[Any]:
    return list(range(1, len(series.target) + 1)) if series.days is None else series.days.astype(str).tolist()


def _rounded(item: Any) -> Any:
    if isinstance(item, dict):
        return {key: _rounded(value) for key, value in item.items()}
    return significant(item) if isinstance(item, float) else item
