"""Forecasting the headline from each newly settled date."""

from datetime import date

import numpy as np
import sqlalchemy as sa

from app.queries.history import load_history
from app.storage.days import first_unsettled_day
from app.storage.forecasts import add_forecasts, last_origin
from app.storage.publications import load_forecast_inputs, newest_value
from app.storage.universes import Universe
from marketdim.forecasting.headline import outlooks


def forecast(connection: sa.Connection, universe: Universe) -> None:
    newest, forecast_through = newest_value(connection, universe), last_origin(connection, universe) or date.min
    if newest is None or newest.date <= forecast_through:
        return
    unsettled_from = first_unsettled_day(connection, universe) or date.max
    inputs = {day: each for day, each in load_forecast_inputs(connection, universe).items() if day < unsettled_from}
    dates = list(inputs)
    if origins := [index for index, day in enumerate(dates) if day > forecast_through]:
        headline, features = (np.array(column, dtype=float) for column in zip(*inputs.values(), strict=True))
        contexts = load_history(connection, universe).contexts
        stressed = np.array([contexts[day]["regime"] == "stressed" for day in dates])
        made = {
            dates[origin]: [{name: round(value, 3) for name, value in vars(each).items()} for each in fan]
            for origin, fan in zip(origins, outlooks(headline, features, np.array(origins), stressed), strict=True)
            if fan
        }
        add_forecasts(connection, universe, made)
