"""`marketdim rolling`: files in, a table out, with no database."""

import logging
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import click

from app.cli import options
from app.files.options import ReadOptions
from marketdim.data.windows import Windows
from marketdim.method import Method
from marketdim.registry import nightly_series
from marketdim.results import WindowResult

log = logging.getLogger(__name__)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.INPUT)
@click.option("--members", type=options.INPUT, help="A list of tickers, or ticker,start_date,end_date.")
@options.holdings_option
@click.option("--by", type=click.Choice(["sector"]), help="Give a row for each date and sector.")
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
    holdings: Path | None,
    by: str | None,
    reading: ReadOptions,
    series: str | None,
    method: Method,
    start: date | None,
    end: date | None,
    output: Path | None,
    plot: Path | None,
) -> None:
    """Compute the series for each date of your own price files, with no database.

    --series also takes the context columns, such as percentile and regime.
    """
    from tqdm import tqdm

    from app.cli.outputs import check_outputs
    from app.files.prices import read_panel
    from app.settings import load_settings
    from app.tables import write_table
    from marketdim.analysis.rolling import column_names, roll, roll_by_sector, study
    from workers.jobs import Job
    from workers.runner import Runner

    names = nightly_series() if series is None else column_names(series)
    file = options.member_file(members, holdings)
    if by and plot:
        raise click.UsageError("--plot draws one universe, so it cannot be used with --by.")
    check_outputs()
    with Runner(load_settings().compute, lambda reason: log.info("%s", reason or "Going on.")) as runner:

        def on_workers(windows: Windows, method: Method, estimators: tuple[str, ...]) -> Iterator[WindowResult]:
            with tqdm(total=len(windows), unit="date", leave=False, disable=None) as progress:
                for chunk in runner.run(Job(windows, method, estimators)):
                    progress.update(len(chunk))
                    yield from chunk

        listed = file.read(reading, paths) if file else None
        whole = study(read_panel(paths, reading), listed, method)
        columns, summary = (roll_by_sector if by else roll)(whole, names, start, end, on_workers)
    write_table(columns, output)
    summary.report()
    if plot:
        from app.plots.series import plot_series

        plot_series(columns["date"], {name: columns[name] for name in names if name != "regime"}, plot)
    summary.check_no_failure()
