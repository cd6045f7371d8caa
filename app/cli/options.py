"""Options that several commands share."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from app.files.member_file import MemberFile
from app.files.options import ReadOptions
from marketdim.data.intake import RETURN_KINDS
from marketdim.data.screen import KINDS, PRESETS
from marketdim.estimators.base import Parameter
from marketdim.method import ESTIMATOR_OPTIONS, WINDOW, Method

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


def _gathered(name: str, build: Callable[..., object], keys: Iterable[str], *options: Decorator) -> Decorator:
    """Add `options`, and pass the `keys` that were given through `build` to the command's argument `name`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> Any:
            given = {key: arguments.pop(key, None) for key in keys}
            return command(**arguments, **{name: build(**{key: it for key, it in given.items() if it is not None})})

        gathered: Command = gather
        for option in reversed(options):
            gathered = option(gathered)
        return gathered

    return decorate


def given_parameters(method: Method) -> dict[str, Any]:
    """Those that the user set, as against the defaults that complete them."""
    given = click.get_current_context().params
    return {name: given[name] for name in method.options() if given[name] is not None}


def _parameter_option(name: str, parameter: Parameter, default: object) -> Decorator:
    shown = "" if default is None else f"  [default: {default}]"
    return click.option(f"--{name.replace('_', '-')}", type=parameter.kind, help=parameter.help + shown)


_WINDOW = _parameter_option("window", WINDOW, Method.window)
_KIND = click.option(
    "--kind",
    type=click.Choice(KINDS),
    help="A market's screen may leave out an outlier.  [default: market if it starts with 50 members]",
)
_PARAMETERS = (
    click.option("--preset", type=click.Choice(PRESETS), help="`paper` is the method as published, with no screen."),
    click.option("--standardize", is_flag=True, default=None, help="Give each column unit variance."),
    *(_parameter_option(name, *each) for name, each in ESTIMATOR_OPTIONS.items()),
)
_RETURNS = click.option("--returns", type=click.Choice(RETURN_KINDS), help="The files hold returns of this kind.")
_TEXT = (
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates such as 01/02/2024."),
    click.option("--encoding", help="Of text files.  [default: UTF-8]"),
    click.option("--decimal", type=click.Choice(["point", "comma"]), help="For numbers such as 1,234."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several."),
)

window_method = _gathered("method", Method.of, Method().options(), _WINDOW, _KIND, *_PARAMETERS)
table_method = _gathered("method", Method.of, Method().options(), *_PARAMETERS)
price_reading = _gathered("reading", ReadOptions, vars(ReadOptions()), _RETURNS, *_TEXT)
table_reading = _gathered("reading", ReadOptions, vars(ReadOptions()), *_TEXT)


def member_file(members: Path | None, holdings: Path | None) -> MemberFile | None:
    if members and holdings:
        raise click.UsageError("Pass members or --holdings, and not both: holdings are members with weights.")
    return MemberFile(path, bool(holdings)) if (path := members or holdings) else None


universe_option = click.option("--universe", help="The universe's name.  [default: the only one, or sp500]")
holdings_option = click.option(
    "--holdings", type=INPUT, help="In place of --members: tickers with weights, market values or quantities."
)
reason_option = click.option("--reason", help="Why, for the log of changes.")
start_option = click.option("--start", type=Day(), help="The first date.")
end_option = click.option("--end", type=Day(), help="The last date.")
series_option = click.option("--series", metavar="A,B", help="Series, separated by commas.  [default: all nightly]")
output_option = click.option("-o", "--output", type=TABLE, help="A .csv, .json or .parquet file.  [default: stdout]")
plot_option = click.option("--plot", type=CHART, help="Also draw a chart, as .png, .svg or .pdf.")
