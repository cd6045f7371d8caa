"""`marketdim forecast`: walk-forward forecasts of a time series, beside two baselines."""

import json
import logging
from functools import partial
from pathlib import Path

import click

from app.cli.options import INPUT, TABLE, plot_option, table_reading
from app.files.options import ReadOptions

log = logging.getLogger(__name__)


@click.command()
@click.argument("file", type=INPUT)
@click.option("--column", help="The series to forecast.  [default: the close, or else the first column of numbers]")
@click.option("--horizon", type=click.IntRange(min=1), default=1, show_default=True, help="Rows ahead.")
@click.option("-o", "--output", type=TABLE, help="Also write every forecast, as .csv, .json or .parquet.")
@plot_option
@table_reading
def forecast(
    file: Path, column: str | None, horizon: int, output: Path | None, plot: Path | None, reading: ReadOptions
) -> None:
    """Forecast a time series, and score the forecasts.

    Each row in the last third of FILE is forecast from earlier rows only, beside "no change" and a linear model.
    Other columns of numbers serve as inputs. Prints the scores and the next forecast as JSON.
    """
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from app.cli.outputs import check_outputs
    from app.files.series import read_series
    from app.tables import write_table
    from marketdim.forecasting.report import forecast_table, summary
    from marketdim.forecasting.walk import walk_forward

    check_outputs()
    series = read_series(file, reading, column)
    with threadpool_limits(1):  # the matrices are small, and threads would only wait for each other
        walk = walk_forward(series.target, series.inputs, horizon, partial(tqdm, unit="fit", leave=False, disable=None))
    report = summary(series, walk)
    log.info("%s", report["note"])
    if output:
        write_table(forecast_table(series, walk), output)
    if plot:
        from app.plots.forecast import draw_forecast

        draw_forecast(plot, series, walk)
    click.echo(json.dumps(report, indent=2, allow_nan=False))
