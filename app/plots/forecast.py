"""The chart of a series' walk-forward forecasts."""

from pathlib import Path

import numpy as np

from app.plots.figure import BLUE, GREEN, GREY, ORANGE, chart
from marketdim.forecasting.report import SeriesTable
from marketdim.forecasting.selection import CHAIN, LINEAR, NO_CHANGE
from marketdim.forecasting.walk import MODEL, Walk

_LATEST = 150  # forecasts; more would hide each other
_LINES = {NO_CHANGE: ("No change", GREY), LINEAR: ("Linear", ORANGE), CHAIN: ("Chain", GREEN), MODEL: ("Model", BLUE)}


def draw_forecast(path: Path, series: SeriesTable, walk: Walk) -> None:
    """The latest forecasts beside their outcomes, above each forecaster's share of the error over the whole walk."""
    rows = walk.origins[: -walk.horizon] + walk.horizon
    times = rows + 1 if series.days is None else series.days[rows]
    errors = walk.rmse()
    with chart(path, 9, 6.5) as figure:
        latest, record = figure.subplots(2)
        latest.plot(times[-_LATEST:], walk.outcomes[-_LATEST:], color="black", label="Outcome")
        latest.plot(times[-_LATEST:], walk.forecasts[MODEL][: -walk.horizon][-_LATEST:], ".", color=BLUE, label="Model")
        latest.set_title(f"{series.name}: the latest forecasts, {walk.horizon} ahead")
        for name, (label, colour) in _LINES.items():
            missed = (walk.forecasts[name][: -walk.horizon] - walk.outcomes) / (errors[NO_CHANGE] or 1)
            style = "--" if name == MODEL else "-"  # it often lies on another line
            label += f", RMSE {errors[name]:.4g}"
            record.plot(times, np.square(missed).cumsum() / len(missed), style, color=colour, label=label)
        record.set_title('Squared error so far, as a share of the total for "no change"')
        record.set_xlabel("Row" if series.days is None else "")
        for plot in (latest, record):
            plot.legend(loc="upper left", bbox_to_anchor=(1, 1))
