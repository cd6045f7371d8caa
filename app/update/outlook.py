"""Forecasting the headline from each newly settled date."""

from datetime import date

import numpy as np
import sqlalchemy as sa

from app.storage.days import first_unsettled_day
from app.storage.derived import load_derived
from app.storage.forecasts import add_forecasts, last_origin
from app.storage.publications import ForecastInputs, load_forecast_inputs
from app.storage.universes import Universe
from marketdim.analysis.context import fast_standing
from marketdim.forecasting.headline import outlooks


def forecast(connection: sa.Connection, universe: Universe, newest: date) -> None:
    """`newest` is the last date with a value."""
    if newest <= (forecast_through := last_origin(connection, universe) or date.min):
        return
    unsettled_from = first_unsettled_day(connection, universe) or date.max
    settled = {day: each for day, each in load_forecast_inputs(connection, universe).items() if day < unsettled_from}
    inputs = {day: each for day, each in settled.items() if each.features}
    dates = list(inputs)
    if origins := [index for index, day in enumerate(dates) if day > forecast_through]:
        headline = np.array([each.dimension for each in inputs.values()], dtype=float)
        features = np.array([each.features for each in inputs.values()], dtype=float)
        regimes = _regimes(connection, universe, settled)
        stressed = np.array([regimes[day] == "stressed" for day in dates])
        made = {
            dates[origin]: [{name: round(value, 3) for name, value in vars(each).items()} for each in fan]
            for origin, fan in zip(origins, outlooks(headline, features, np.array(origins), stressed), strict=True)
            if fan
        }
        add_forecasts(connection, universe, made)


def _regimes(connection: sa.Connection, universe: Universe, days: dict[date, ForecastInputs]) -> dict[date, str | None]:
    """As the history's context has them, which would cost several times as much."""
    standing = fast_standing([each.fast_dimension for each in days.values()], [each.members for each in days.values()])
    after_trades = {day: own.value["regime"] for day, own in load_derived(connection, universe, "standing").items()}
    return dict(zip(days, standing["regime"], strict=True)) | after_trades
