"""The public functions on prices."""

from collections.abc import Iterable
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from marketdim.analysis.explanation import Explanation, explain_window
from marketdim.analysis.positions import positions_in
from marketdim.analysis.rolling import Columns, Study, column_names, roll, roll_by_sector, study
from marketdim.errors import MarketdimError
from marketdim.frames.computing import compute, one_thread
from marketdim.frames.holdings import Holdings, holdings_from
from marketdim.frames.inputs import MemberList, day_of, members_from, panel_from
from marketdim.method import Method
from marketdim.registry import nightly_series

Date = date | str

_TEXT = ("regime", "sector")


def rolling(
    prices: pd.DataFrame,
    series: str | Iterable[str] | None = None,
    *,
    returns: str | None = None,
    members: MemberList | None = None,
    holdings: Holdings | None = None,
    by: str | None = None,
    window: int = Method.window,
    start: Date | None = None,
    end: Date | None = None,
    n_jobs: int | None = None,
    progress: bool = False,
    **parameters: Any,
) -> pd.DataFrame:
    """One row for each date from the first full window, and one column for each series.

    prices      Dates by tickers, or what `yfinance.download` returns.
    series      Names of series and context columns. By default, every nightly series but the autoencoder's.
    returns     "simple", "log" or "percent", if `prices` holds returns.
    members     Tickers, or a DataFrame with `ticker`, `start_date` and `end_date`. By default, every priced stock.
    holdings    In place of `members`: ticker → weight, or a DataFrame with `date`, `ticker` and `weight`.
    by          "sector" gives a row for each date and sector, from the column `sector` of the members or holdings.
    start, end  The dates to give. Context is still judged on all of `prices`.
    n_jobs      Processes to compute on; -1 is one for each core. By default none is started.
    parameters  The method's other options, such as `kind`, `preset`, `standardize` and `variance_threshold`.
    """
    if by not in (None, "sector"):
        raise MarketdimError(f"`by` can only be 'sector', not {by!r}.")
    names = nightly_series(training=False) if series is None else column_names(series)
    whole = _study(prices, returns, members, holdings, window=window, **parameters)
    run = partial(compute, n_jobs=n_jobs, progress=progress)
    columns, summary = (roll_by_sector if by else roll)(whole, names, day_of(start, "start"), day_of(end, "end"), run)
    summary.report()
    return _frame(columns)


def explain(
    prices: pd.DataFrame,
    date: Date | None = None,
    *,
    returns: str | None = None,
    members: MemberList | None = None,
    holdings: Holdings | None = None,
    **parameters: Any,
) -> Explanation:
    """Why the headline moved on a date (by default the last) and what its window holds. The options are `rolling`'s."""
    whole = _study(prices, returns, members, holdings, **parameters)
    sectors = whole.members.sectors if whole.members else {}
    with one_thread():
        return explain_window(whole.timeline.windows, _index_of(whole, date), whole.method, sectors)


def positions(
    prices: pd.DataFrame, holdings: Holdings, date: Date | None = None, *, returns: str | None = None, **parameters: Any
) -> pd.DataFrame:
    """Each position's `ticker`, `weight`, `risk_share` and `cluster` on a date, by default the last.

    Positions that move together, or mirror each other, share a cluster. One that the screen left out has only NaN.
    """
    whole = _study(prices, returns, None, holdings, **parameters)
    found = positions_in(whole.timeline.windows, _index_of(whole, date), whole.method)
    return pd.DataFrame(map(vars, found)).astype({"weight": float, "risk_share": float})


def _study(
    prices: pd.DataFrame, returns: str | None, members: MemberList | None, holdings: Holdings | None, **options: Any
) -> Study:
    if members is not None and holdings is not None:
        raise MarketdimError("Pass `members` or `holdings`, and not both: holdings are members with weights.")
    method = Method.of(**options)
    panel = panel_from(prices, returns)
    return study(panel, members_from(members) if holdings is None else holdings_from(holdings, panel.tickers), method)


def _index_of(whole: Study, wanted: Date | None) -> int:
    days = whole.timeline.windows.days
    day = np.datetime64(day_of(wanted, "date") or days[-1])
    if day not in days:
        before = f" The last one before it is {days[days < day][-1]}." if day > days[0] else ""
        raise MarketdimError(f"`date` {day} has no window; such dates run from {days[0]} to {days[-1]}.{before}")
    return int(days.searchsorted(day))


def _frame(columns: Columns) -> pd.DataFrame:
    """An undefined number is NaN, even in a column that has no other."""
    index = pd.DatetimeIndex(pd.to_datetime(columns.pop("date")), name="date").as_unit("us")
    table = pd.DataFrame(columns, index)
    return table.astype({name: float for name, kind in table.dtypes.items() if kind.kind == "O" and name not in _TEXT})
