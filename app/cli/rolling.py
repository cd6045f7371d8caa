"""`marketdim rolling`: files in, a table out, with no database."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli import options
from app.files.options import ReadOptions
from models import registry
from models.errors import MarketdimError
from models.method import Method

if TYPE_CHECKING:
    from models.results import WindowResult
    from models.windows import Windows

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

    from app.settings import load_settings
    from app.tables import check_output, write_table
    from workers.jobs import Job
    from workers.runner import Runner

    names = registry.nightly_series() if series is None else registry.parse_series(series)
    if start and end and start > end:
        raise MarketdimError(f"--start {start} is after --end {end}.")
    check_output(output)
    if plot:
        from app.plots.figure import check_chart_path

        check_chart_path(plot)
    if output and output.exists() and any(output.samefile(path) for path in (*paths, members) if path):
        raise MarketdimError(f"The output {output} is one of the input files. Choose another name.")
    compute = load_settings().compute
    job = Job(_read_windows(paths, members, reading, method, start, end), method, registry.estimators_for(names))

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
    if summary.insufficient.total() == len(values):
        raise MarketdimError(
            f"No date has a value: {summary.insufficient.most_common(1)[0][0]}{summary.why_left_out()}."
        )

    days = sorted(values)
    columns: dict[str, list[Any]] = {name: [values[day].get(name) for day in days] for name in names}
    write_table({"date": days, **columns}, output)
    summary.report(len(days))
    if plot:
        from app.plots.series import plot_series

        plot_series(days, columns, plot)
    if summary.failures:
        raise MarketdimError(f"Some values are empty because an estimator failed.{_tally(summary.failures)}")


def _read_windows(
    paths: tuple[Path, ...],
    members: Path | None,
    reading: ReadOptions,
    method: Method,
    start: date | None,
    end: date | None,
) -> Windows:
    from dataclasses import replace

    import numpy as np

    from app.files.history import check_history
    from app.files.members import read_members
    from app.files.prices import read_panel
    from models.timeline import lay_out

    spells = read_members(members, replace(reading, sheet=None)).spells if members else None
    panel = read_panel(paths, reading)
    check_history(panel, spells, method)
    timeline = lay_out(panel, spells, method.window)
    windows = timeline.windows
    if not len(windows):
        raise MarketdimError(
            f"The history is too short for a window of {method.window} returns: on {len(timeline.holes)} of its "
            f"{len(panel.days)} dates, too many stocks lack a price or repeat their last."
        )
    first, last = np.datetime64(start or date.min), np.datetime64(end or date.max)
    wanted = (windows.days >= first) & (windows.days <= last)
    if not wanted.any():
        raise MarketdimError(
            f"No date with a full window lies between --start and --end. "
            f"The files have such dates from {windows.days[0]} to {windows.days[-1]}."
        )
    holes = timeline.holes[(timeline.holes >= max(first, windows.days[0])) & (timeline.holes <= last)]
    if len(holes):
        log.info("No row for %d dates on which many stocks have no new price, the last %s.", len(holes), holes[-1])
    return windows.select(wanted)


class Summary:
    """What a table does not show: on how many dates each thing happened."""

    def __init__(self) -> None:
        self.insufficient: Counter[str] = Counter()
        self.undefined: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.left_out: Counter[tuple[str, str]] = Counter()  # by ticker and reason

    def add(self, result: WindowResult, series: Iterable[str]) -> None:
        self.left_out.update(result.excluded.items())
        self.failures.update(f"{name}: {error}" for name, error in result.failures.items())
        if result.insufficient:
            self.insufficient[result.insufficient] += 1
        for estimate in result.estimates.values():
            if empty := [name for name in series if estimate.values.get(name, 0) is None]:
                self.undefined[f"{', '.join(empty)}: {estimate.reason}"] += 1

    def why_left_out(self) -> str:
        reasons = sorted({reason for _, reason in self.left_out})
        return f" (left out for: {', '.join(reasons)})" if reasons else ""

    def report(self, dates: int) -> None:
        if self.left_out:
            stocks = len({ticker for ticker, _ in self.left_out})
            most = Counter({f"{ticker!r}, {reason}": count for (ticker, reason), count in self.left_out.items()})
            log.info("Stocks left out of some windows: %d.%s", stocks, _tally(most))
        if self.insufficient:
            log.warning("%d of %d dates have no values.%s", self.insufficient.total(), dates, _tally(self.insufficient))
        if self.undefined:
            log.warning("Some values are undefined.%s", _tally(self.undefined))


def _tally(counts: Counter[str], most: int = 5) -> str:
    lines = [f"\n  {text} ({count} {'date' if count == 1 else 'dates'})" for text, count in counts.most_common(most)]
    return "".join(lines) + (f"\n  and {len(counts) - most} more" if len(counts) > most else "")
