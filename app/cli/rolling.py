"""`marketdim rolling`: files in, a table out, with no database."""

import logging
from datetime import date
from pathlib import Path
from typing import Any

import click

from app.cli import options
from app.files.options import ReadOptions
from marketdim import registry
from marketdim.errors import MarketdimError
from marketdim.method import Method

log = logging.getLogger(__name__)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.INPUT)
@click.option("--members", type=options.INPUT, help="A list of tickers, or ticker,start_date,end_date.")
@options.price_reading
@options.series_option
@options.window_method
@options.start_option
@options.end_option
@options.output_option
@options.plot_option
def rolling(
    paths: tuple[Path, ...],
    members: Path | None,
    reading: ReadOptions,
    series: str | None,
    method: Method,
    start: date | None,
    end: date | None,
    output: Path | None,
    plot: Path | None,
) -> None:
    """Compute the series for each date of your own price files, with no database."""
    from tqdm import tqdm

    from app.cli.outputs import check_outputs
    from app.files.windows import read_windows
    from app.rolling_summary import Summary
    from app.settings import load_settings
    from app.tables import write_table
    from workers.jobs import Job
    from workers.runner import Runner

    names = registry.nightly_series() if series is None else registry.parse_series(series)
    if start and end and start > end:
        raise MarketdimError(f"--start {start} is after --end {end}.")
    check_outputs()
    compute = load_settings().compute
    windows, method = read_windows(paths, members, reading, method, start, end)
    job = Job(windows, method, registry.estimators_for(names))

    values: dict[date, dict[str, float | None]] = {}
    summary = Summary()
    with (
        Runner(compute, lambda reason: log.info("%s", reason or "Going on.")) as runner,
        tqdm(total=len(job.windows), unit="date", leave=False, disable=None) as progress,
    ):
        for chunk in runner.run(job):
            for result in chunk:
                values[result.day] = result.values
                summary.add(result, names)
            progress.update(len(chunk))
    summary.check_some_value(len(values))

    days = sorted(values)
    columns: dict[str, list[Any]] = {name: [values[day].get(name) for day in days] for name in names}
    write_table({"date": days, **columns}, output)
    summary.report(len(days))
    if plot:
        from app.plots.series import plot_series

        plot_series(days, columns, plot)
    summary.check_no_failure()
