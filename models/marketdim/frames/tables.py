"""The public functions on tables of points, and on single series."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from marketdim.analysis.points import measure_points, point_series
from marketdim.arrays import Floats
from marketdim.errors import MarketdimError
from marketdim.frames.computing import one_thread, with_bar
from marketdim.frames.inputs import index_days, numbers, with_date_index, without_counters
from marketdim.geometry.table import as_points
from marketdim.method import Method
from marketdim.projection import METHODS
from marketdim.registry import table_series
from marketdim.wording import listed


def estimate(points: ArrayLike, series: str | Iterable[str] | None = None, **parameters: Any) -> "pd.Series[float]":
    """The dimension of a table whose rows are points, by each series. An undefined one is NaN, and is logged.

    series      By default, every nightly series but the autoencoder's.
    parameters  The method's options, such as `standardize` and `neighbours`.
    """
    names = table_series(training=False) if series is None else point_series(series)
    found = measure_points(_points(points), names, Method.of(**parameters), were_named=series is not None)
    return pd.Series(found.values, dtype=float)


def project(points: ArrayLike, method: str = "cda", dim: int | None = None, **parameters: Any) -> pd.DataFrame:
    """Coordinates `x1`, `x2`, … for each row. `attrs` says how well neighbourhoods were kept.

    dim  By default, the table's estimated dimension.
    """
    from marketdim.projection import reduce  # SciPy is slow to import

    if method not in METHODS:
        raise MarketdimError(f"`method` must be one of {', '.join(METHODS)}, not {method!r}.")
    if dim is not None:
        _check_whole(dim, "dim")
    projection = reduce.project(_points(points), method, dim, Method.of(**parameters))
    table = pd.DataFrame(projection.columns, points.index if isinstance(points, pd.DataFrame) else None)
    table.attrs = dict(asdict(projection.quality).items())
    return table


def forecast(
    series: "pd.Series[float] | pd.DataFrame | ArrayLike",
    *,
    column: str | None = None,
    horizon: int = 1,
    progress: bool = False,
) -> pd.DataFrame:
    """Walk-forward forecasts from each row in the last third of a series. `attrs` holds the scores and the next one.

    column  Of a DataFrame, the one to forecast: by default the first. The other columns of numbers serve as inputs.
    """
    from marketdim.forecasting.report import SeriesTable, forecast_table, summary
    from marketdim.forecasting.walk import walk_forward

    _check_whole(horizon, "horizon")
    if not pd.api.types.is_list_like(series):
        raise MarketdimError(f"`series` must be a Series, a DataFrame or a list of numbers, not {series!r}.")
    table = with_date_index(pd.DataFrame(series)).rename(columns=str)  # type: ignore[arg-type]
    if table.empty or (column is not None and column not in table):
        raise MarketdimError(f"`series` has no values of {column or 'any column'}; it has {listed([*table])}.")
    name = column or table.columns[0]
    table = table.dropna(subset=name)
    labels = [it for it in table if it != name and pd.to_numeric(table[it], errors="coerce").isna().all()]
    table = table.drop(columns=labels)
    days = None if pd.api.types.is_numeric_dtype(table.index) else index_days(table, "series")
    if days is not None:
        days, rows = np.unique(days, return_index=True)
        if len(days) < len(table):
            raise MarketdimError("`series` has a date twice. Keep one row for each date.")
        table = table.iloc[rows]
    columns = dict(zip(table.columns, numbers(table, "series").T, strict=True))
    known = SeriesTable(name, as_points(columns.pop(name)[:, None])[:, 0], columns, days)
    with one_thread():
        walk = walk_forward(known.target, known.inputs, horizon, partial(with_bar, shown=progress, unit="fit"))
    forecasts = pd.DataFrame(forecast_table(known, walk))
    if days is not None:
        forecasts[["date", "target_date"]] = forecasts[["date", "target_date"]].apply(pd.to_datetime)
    forecasts = forecasts.set_index(forecasts.columns[0])
    forecasts.attrs = dict(summary(known, walk).items())
    return forecasts


def _check_whole(value: object, name: str) -> None:
    if not isinstance(value, Integral):
        raise MarketdimError(f"`{name}` must be a whole number, not {value!r}.")


def _points(points: ArrayLike) -> Floats:
    return as_points(numbers(without_counters(points), "points") if isinstance(points, pd.DataFrame) else points)
