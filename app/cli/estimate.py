"""`estimate`: the series of any table of points."""

import json
import logging
from pathlib import Path

import click

from app.cli.options import INPUT, plot_option, series_option, table_method, table_reading
from app.files.options import ReadOptions
from marketdim.method import Method
from marketdim.registry import estimators_for, nightly_series, parse_series

log = logging.getLogger(__name__)

CONCENTRATION = "distance_concentration"


@click.command()
@click.argument("file", type=INPUT)
@series_option
@plot_option
@table_method
@table_reading
def estimate(file: Path, series: str | None, plot: Path | None, method: Method, reading: ReadOptions) -> None:
    """Estimate the dimension of a table whose rows are points.

    Prints one JSON object, series → value, with `distance_concentration` besides. An undefined value is null, and
    the reason goes to stderr. The chart shows the spectra with their cut-offs and the curves with their fitted ranges.
    """
    from tqdm import tqdm

    from app.cli.outputs import check_outputs
    from app.files.points import read_points
    from marketdim.geometry.neighbours import distance_concentration
    from marketdim.geometry.table import stack_of
    from marketdim.results import Estimate, significant

    names = nightly_series() if series is None else parse_series(series, also=[CONCENTRATION])
    check_outputs()
    stack = stack_of(read_points(file, reading).values, method)
    estimators = tqdm(estimators_for(names), unit="estimator", disable=None, leave=False, delay=1)
    estimates = {name: method.estimator(name).measure(stack)[0] for name in estimators}
    concentration = distance_concentration(stack.clouds[0])
    estimates[CONCENTRATION] = Estimate({CONCENTRATION: concentration}, reason="it needs 3 distinct points")

    by_series = {name: each for each in estimates.values() for name in each.values}
    values = {name: by_series[name].values[name] for name in (*names, CONCENTRATION)}
    for name, value in values.items():
        if value is None:
            log.warning("%s is null: %s.", name, by_series[name].reason)
        elif series is None and (doubt := _doubt(name, value, columns=stack.tables[0].shape[1])):
            log.warning("%s is null: %s. Name it in --series to have it anyway.", name, doubt)
            values[name] = None
    if plot:
        from app.plots.evidence import plot_evidence

        plot_evidence(stack, estimates, method, plot)
    click.echo(json.dumps({name: None if it is None else significant(it) for name, it in values.items()}, indent=2))


def _doubt(name: str, value: float, columns: int) -> str | None:
    """Why a value that its formula defines would mislead someone who did not ask for it."""
    if name == "volatility":
        return "it assumes that rows are daily returns"
    if name.startswith("isomap") and value > columns:
        return "the graph's detours raise it above the number of columns"
    return None
