"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from app.files.options import ReadOptions
from marketdim.method import KINDS, PRESETS, Method

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

INPUT = click.Path(exists=True, path_type=Path)
# `check_outputs` knows a command's files by these types. An OUTPUT may have any extension.
OUTPUT, TABLE, CHART = (click.Path(dir_okay=False, writable=True, path_type=Path) for _ in range(3))


class Day(click.DateTime):
    """A date as YYYY-MM-DD."""

    def __init__(self) -> None:
        super().__init__(["%Y-%m-%d"])

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "YYYY-MM-DD"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(value, param, ctx).date()


def _gathered(name: str, kind: type, *options: Decorator) -> Decorator:
    """Add `options`, and pass those that were given to the command as one `kind`, in the argument `name`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> Any:
            given = {field.name: arguments.pop(field.name, None) for field in fields(kind)}
            return command(**arguments, **{name: kind(**{key: it for key, it in given.items() if it is not None})})

        gathered: Command = gather
        for option in reversed(options):
            gathered = option(gathered)
        return gathered

    return decorate


_WINDOW = click.option("--window", type=int, help="Days in a window.  [default: 60]")
_KIND = click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="A market's screen may leave out an outlier.  [default: market if it starts with 50 members]",
)
_PARAMETERS = (
    click.option("--preset", type=click.Choice(PRESETS), help="`paper` is the method as published, with no screen."),
    click.option("--standardize", is_flag=True, default=None, help="Give each column unit variance."),
    click.option("--share-threshold", type=float, help="Of the share rule.  [default: 0.01 × 60 / window]"),
    click.option("--cumulative-threshold", type=float, help="Of the cumulative rule.  [default: 0.9]"),
    click.option("--variance-threshold", type=float, help="Of the variance rule.  [default: 0.9]"),
    click.option("--isomap-neighbours", type=int, help="Links from each point in Isomap's graph.  [default: 10]"),
    click.option("--neighbours", type=int, help="For local PCA, MLE and the correlation dimension.  [default: 20]"),
    click.option("--sparsity", type=float, help="The autoencoder's λ.  [default: by preset]"),
    click.option("--steps", type=int, help="The autoencoder's training steps.  [default: by preset]"),
)
_RETURNS = click.option(
    "--returns", type=click.Choice(["simple", "log", "percent"]), help="The files hold returns of this kind."
)
_TEXT = (
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates such as 01/02/2024."),
    click.option("--encoding", help="Of text files.  [default: UTF-8]"),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="For numbers such as 1,234."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several."),
)

window_method = _gathered("method", Method, _WINDOW, _KIND, *_PARAMETERS)
table_method = _gathered("method", Method, *_PARAMETERS)
price_reading = _gathered("reading", ReadOptions, _RETURNS, *_TEXT)
table_reading = _gathered("reading", ReadOptions, *_TEXT)

universe_option = click.option("--universe", default="sp500", show_default=True, help="The universe's name.")
start_option = click.option("--start", type=Day(), help="The first date.")
end_option = click.option("--end", type=Day(), help="The last date.")
series_option = click.option("--series", metavar="A,B", help="Series, separated by commas.  [default: all nightly]")
output_option = click.option("-o", "--output", type=TABLE, help="A .csv, .json or .parquet file.  [default: stdout]")
plot_option = click.option("--plot", type=CHART, help="Also draw a chart, as .png, .svg or .pdf.")
