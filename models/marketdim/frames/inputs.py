"""Users' DataFrames, as the arrays that files are read into."""

import logging
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from marketdim.arrays import Days, Floats
from marketdim.data.intake import panel_of
from marketdim.data.membership import Members, Spell
from marketdim.data.panel import Panel
from marketdim.data.quotes import Quotes
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

MemberList = Iterable[str] | pd.DataFrame

_CLOSES = ("adj close", "close")  # as yfinance calls them, in order of preference
_BARS = {"open", "high", "low", "close"}


def panel_from(prices: pd.DataFrame, returns: str | None) -> Panel:
    """From a table of dates by tickers, or from what `yfinance.download` returns."""
    if not isinstance(prices, pd.DataFrame) or prices.empty:
        raise MarketdimError("`prices` must be a DataFrame with a row for each date and a column for each ticker.")
    table, splits = _fields(with_date_index(prices))
    names = {str(name).lower() for name in table.columns}
    if names >= _BARS or names & {"ticker", "symbol"}:
        raise MarketdimError(
            f"`prices` has the columns {listed([*map(str, table.columns)], 5)}, and needs one for each ticker. "
            "For a long table, use DataFrame.pivot."
        )
    tickers = [canonical_ticker(str(name)) for name in table.columns]
    beside = (
        {} if splits is None else {"splits": numbers(splits.reindex(columns=table.columns).replace(0, 1), "prices")}
    )
    days, stocks = days_of(table.index, "The index of `prices`"), np.arange(len(tickers))[None]
    lines = np.arange(1, len(days) + 1)
    return panel_of([Quotes("`prices`", None, tickers, lines, days, stocks, numbers(table, "prices"), beside)], returns)


def with_date_index(table: pd.DataFrame) -> pd.DataFrame:
    dates = [name for name in table.columns if isinstance(name, str) and name.lower() == "date"]
    return table.set_index(dates[0]) if dates else table


def _fields(prices: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The closes, and any split events."""
    if prices.columns.nlevels == 1:
        return prices, None
    for level in range(prices.columns.nlevels if prices.columns.nlevels == 2 else 0):
        fields = {str(name).lower(): name for name in prices.columns.unique(level)}
        tables = {
            name: pd.DataFrame(prices.xs(it, axis=1, level=level)) for name, it in fields.items() if name in _CLOSES
        }
        # yfinance gives a symbol that failed an empty Adj Close, even where the others have none.
        if closes := [tables[name] for name in _CLOSES if name in tables and tables[name].notna().any(axis=None)]:
            splits = fields.get("stock splits")
            return closes[0], None if splits is None else pd.DataFrame(prices.xs(splits, axis=1, level=level))
    raise MarketdimError("`prices` has several levels of columns, but not tickers and a field called Close.")


def days_of(dates: Any, what: str) -> Days:
    """Each as it is written, in its own time zone."""
    index = pd.Index(dates)
    try:
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp(how="end")
        elif pd.api.types.is_numeric_dtype(index):
            raise ValueError("they are numbers")
        elif not isinstance(index, pd.DatetimeIndex):  # text or objects, perhaps with several offsets from UTC
            index = pd.to_datetime(index.astype(str).str[:10], format="%Y-%m-%d")
    except ValueError as error:
        raise MarketdimError(
            f"{what} must hold dates, or text as YYYY-MM-DD, and starts {quoted(index[0])}."
        ) from error
    if index.hasnans:
        raise MarketdimError(f"{what} has a missing date, in row {index.isna().argmax()}.")
    return pd.DatetimeIndex(index).tz_localize(None).to_numpy().astype("datetime64[D]")


def day_of(value: Any, name: str) -> date | None:
    return None if value is None or pd.isna(value) or value == "" else days_of([value], f"`{name}`")[0].item()


def numbers(table: pd.DataFrame, name: str) -> Floats:
    """A copy, with NaN for any kind of missing value."""
    if times := [str(column) for column, kind in table.dtypes.items() if kind.kind in "Mm"]:
        raise MarketdimError(f"`{name}` must hold numbers, and {listed(times)} holds times.")
    try:
        return table.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise MarketdimError(f"`{name}` must hold numbers only: {error}.") from error


def members_from(members: MemberList | None) -> Members | None:
    """From tickers, or from a table with `ticker` and any of `start_date`, `end_date` and `sector`."""
    if members is None:
        return None
    if isinstance(members, str | Mapping):
        raise MarketdimError("`members` must be a list of tickers, or a DataFrame with a column `ticker`.")
    table = members if isinstance(members, pd.DataFrame) else pd.DataFrame({"ticker": list(members)})
    spells, rows = [], rows_of(table, "members")
    for row in rows:
        spell = Spell(
            row["ticker"], day_of(row.get("start_date"), "start_date"), day_of(row.get("end_date"), "end_date")
        )
        if spell.start and spell.end and spell.end < spell.start:
            raise MarketdimError(f"In `members`, {quoted(spell.ticker)} ends on {spell.end}, before it starts.")
        spells.append(spell)
    if "weight" in rows[0]:
        log.warning("The weights in `members` are ignored. To use them, pass the table as `holdings`.")
    return Members(list(dict.fromkeys(spells)), sectors_of(rows))


def sectors_of(rows: list[dict[Any, Any]]) -> dict[str, str]:
    named = {row["ticker"]: row.get("sector", row.get("gics sector")) for row in rows}
    return {ticker: sector.strip() for ticker, sector in named.items() if isinstance(sector, str) and sector.strip()}


def rows_of(table: pd.DataFrame, name: str) -> list[dict[Any, Any]]:
    """With headings in lower case, and each `ticker` in its one spelling."""
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=lambda each: str(each).strip().lower())
    table = table if "ticker" in table else table.rename(columns={"symbol": "ticker"})
    if "ticker" not in table or table.empty:
        raise MarketdimError(f"`{name}` needs at least one ticker; in a DataFrame, in a column `ticker`.")
    if (missing := table["ticker"].isna().to_numpy()).any():
        raise MarketdimError(f"Row {missing.argmax()} of `{name}` has no ticker.")
    return table.assign(ticker=[canonical_ticker(str(each)) for each in table["ticker"]]).to_dict("records")
