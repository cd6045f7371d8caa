"""`estimate`: the series of any table of points."""

import json
from functools import partial
from pathlib import Path

import click

from app.cli.options import INPUT, plot_option, series_option, table_method, table_reading
from app.files.options import ReadOptions
from marketdim.method import Method
from marketdim.registry import table_series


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
    from marketdim.analysis.points import measure_points, point_series

    names = table_series() if series is None else point_series(series)
    check_outputs()
    progress = partial(tqdm, unit="estimator", disable=None, leave=False, delay=1)
    found = measure_points(read_points(file, reading).values, names, method, series is not None, progress)
    if plot:
        from app.plots.evidence import plot_evidence

        plot_evidence(found.stack, found.estimates, method, plot)
    click.echo(json.dumps(found.values, indent=2))
