"""Users' DataFrames, as the arrays that files are read into."""

import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from marketdim.arrays import Days, Floats
from marketdim.data.intake import panel_of
from marketdim.data.membership import Members, Spell
from marketdim.data.midnights import exchange_days
from marketdim.data.panel import Panel
from marketdim.data.quotes import Quotes
from marketdim.data.tickers import canonical_ticker
from marketdim.errors import MarketdimError
from marketdim.wording import listed, quoted

log = logging.getLogger(__name__)

MemberList = Iterable[str] | pd.DataFrame

_CLOSES = ("adj close", "close")  # as yfinance calls them, in order of preference
_BARS = {"open", "high", "low", "close"}
_COUNTERS = re.compile(r"Unnamed: 0(\.\d+)?|index|level_0")  # pandas' names for an old index
_MOMENT = (  # the year comes first, so that day and month cannot be mistaken
    r"^\s*(?P<day>\d{4}(?:[-/.]\d\d?[-/.]\d\d?|\d{4}))"
    r"(?:[T ](?P<hour>\d\d?):(?P<minute>\d\d)[\d:.]*\s*(?P<zone>.*?))?\s*$"
)
_UTC = ("Z", "UTC", "+00:00", "+0000")
_ANY_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}"
_STAY = {"start": "start_date", "from": "start_date", "end": "end_date", "to": "end_date"}


def panel_from(prices: pd.DataFrame, returns: str | None) -> Panel:
    """From a table of dates by tickers, or from what `yfinance.download` returns."""
    if not isinstance(prices, pd.DataFrame) or prices.empty:
        raise MarketdimError("`prices` must be a DataFrame with a row for each date and a column for each ticker.")
    table, splits = _fields(with_date_index(prices))
    names = {str(name).lower() for name in table.columns}
    if names >= _BARS or names & {"ticker", "symbol"} or table.index.nlevels > 1:
        raise MarketdimError(
            f"`prices` has the columns {listed([*map(str, table.columns)], 5)}, and needs one for each ticker. "
            "For a long table, use DataFrame.pivot or unstack."
        )
    tickers = [canonical_ticker(str(name)) for name in table.columns]
    beside = (
        {} if splits is None else {"splits": numbers(splits.reindex(columns=table.columns).replace(0, 1), "prices")}
    )
    days, stocks = index_days(table, "prices"), np.arange(len(tickers))[None]
    lines = np.arange(1, len(days) + 1)
    return panel_of([Quotes("`prices`", None, tickers, lines, days, stocks, numbers(table, "prices"), beside)], returns)


def with_date_index(table: pd.DataFrame) -> pd.DataFrame:
    """Also where the dates are a column, as after `read_csv` or `reset_index`."""
    table = without_counters(table)
    dates = [name for name in table.columns if _top(name).strip().lower() == "date"]
    if not dates and pd.api.types.is_numeric_dtype(table.index) and not table.empty:
        dates = [name for name in table.columns[:1] if _holds_dates(table.iloc[:, 0])]
    return table.set_index(dates[0]) if dates else table


def without_counters(table: pd.DataFrame) -> pd.DataFrame:
    """Row numbers that came back as a column would pass for a stock, or for an axis."""
    counters = [
        place
        for place, name in enumerate(table.columns)
        if _COUNTERS.fullmatch(_top(name)) and table.dtypes.iloc[place].kind in "iu" and table.iloc[:, place].is_unique
    ]
    return table.iloc[:, np.delete(np.arange(table.shape[1]), counters)] if counters else table


def _top(heading: object) -> str:
    return str(heading[0] if isinstance(heading, tuple) else heading)


def _holds_dates(column: "pd.Series[Any]") -> bool:
    return bool(column.dropna().head(1).astype(str).str.match(_ANY_DATE).any())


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


def index_days(table: pd.DataFrame, name: str) -> Days:
    """As written, unless the times are the midnights of an exchange farther east."""
    moments = _moments(table.index, f"The index of `{name}`")
    minutes = (moments.hour * 60 + moments.minute).to_numpy(np.int64)
    return exchange_days(_days(moments), minutes, str(moments.tz) == "UTC", f"`{name}`")


def days_of(dates: Any, what: str) -> Days:
    """Each as it is written, in its own time zone."""
    return _days(_moments(dates, what))


def _days(moments: pd.DatetimeIndex) -> Days:
    return moments.tz_localize(None).to_numpy().astype("datetime64[D]")


def _moments(dates: Any, what: str) -> pd.DatetimeIndex:
    given = pd.Index(dates, tupleize_cols=False)
    if given.hasnans:
        raise MarketdimError(f"{what} has a missing date, in row {given.isna().argmax()}.")
    if isinstance(given, pd.DatetimeIndex):
        return given
    if isinstance(given, pd.PeriodIndex):
        return given.to_timestamp(how="end").normalize()
    parts = pd.Series(given.astype(str)).str.extract(_MOMENT)  # pandas refuses text with several offsets from UTC
    days = pd.to_datetime(parts["day"], format="mixed", yearfirst=True, errors="coerce")
    if (is_bad := days.isna().to_numpy()).any():
        raise MarketdimError(
            f"{what} needs dates, or text as YYYY-MM-DD, not {quoted(given[int(is_bad.argmax())])}. "
            "pandas.to_datetime converts other forms."
        )
    zones = set(parts["zone"].fillna(""))
    if zones - {"", *_UTC}:  # local times, whose dates stand
        return pd.DatetimeIndex(days)
    minutes = parts[["hour", "minute"]].astype(float).fillna(0) @ np.array([60, 1])
    return pd.DatetimeIndex(days + pd.to_timedelta(minutes, unit="min"), tz=None if "" in zones else "UTC")


def day_of(value: Any, name: str) -> date | None:
    if pd.api.types.is_scalar(value) and (pd.isna(value) or value == ""):
        return None
    if name in ("start", "end") and re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", str(value)):
        value = pd.Period(str(value))  # all of a year or a month, as in pandas' slices
    if isinstance(value, pd.Period):
        value = value.start_time if name.startswith("start") else value.end_time
    with suppress(ValueError):  # a table may have thousands, and pandas takes milliseconds for each
        if isinstance(value, date) or re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            return date.fromisoformat(str(value)[:10])
    return days_of([value], f"`{name}`")[0].item()


def numbers(table: pd.DataFrame, name: str) -> Floats:
    """A copy, with NaN for any kind of missing value."""
    if others := [str(column) for column, kind in table.dtypes.items() if kind.kind in "Mmc"]:
        raise MarketdimError(f"`{name}` must hold real numbers only, and {listed(others)} does not.")
    if objects := [place for place, kind in enumerate(table.dtypes) if kind.kind not in "fiub"]:
        table = table.copy()
    for place in objects:
        column = table.iloc[:, place].astype(object)
        try:
            table.isetitem(place, column.where(column.notna(), np.nan).to_numpy(np.float64))
        except (TypeError, ValueError) as error:
            raise MarketdimError(f"`{name}` must hold numbers only. In {quoted(column.name)}: {error}.") from error
    return table.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)


def members_from(members: MemberList | None) -> Members | None:
    """From tickers, or from a table with `ticker` and any of `start_date`, `end_date` and `sector`."""
    if members is None:
        return None
    if isinstance(members, str | Mapping) or not isinstance(members, Iterable):
        raise MarketdimError("`members` must be a list of tickers, or a DataFrame with a column `ticker`.")
    table = members if isinstance(members, pd.DataFrame) else pd.DataFrame({"ticker": list(members)})
    spells, rows = [], rows_of(_with_stays(table), "members")
    for row in rows:
        start, end = (day_of(row.get(name), name) for name in ("start_date", "end_date"))
        spell = Spell(row["ticker"], start, end)
        if spell.start and spell.end and spell.end < spell.start:
            raise MarketdimError(f"In `members`, {quoted(spell.ticker)} ends on {spell.end}, before it starts.")
        spells.append(spell)
    if "weight" in rows[0]:
        log.warning("The weights in `members` are ignored. To use them, pass the table as `holdings`.")
    return Members(list(dict.fromkeys(spells)), sectors_of(rows))


def sectors_of(rows: list[dict[Any, Any]]) -> dict[str, str]:
    named = {row["ticker"]: row.get("sector", row.get("gics sector")) for row in rows}
    return {ticker: sector.strip() for ticker, sector in named.items() if isinstance(sector, str) and sector.strip()}


def _with_stays(members: pd.DataFrame) -> pd.DataFrame:
    """Dates that were passed over would make each stock a member for ever."""
    table = _with_index_as_columns(members)
    table = table.rename(columns=lambda each: _STAY.get(re.sub(r"[\W_]|date", "", str(each).lower()), each))
    stays = set(_STAY.values())
    if others := [str(name) for name, column in table.items() if name not in stays and _holds_dates(column)]:
        raise MarketdimError(
            f"`members` has dates in {listed(others)}. Call such a column `start_date` or `end_date`, or drop it."
        )
    return table


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(drop=all(name is None or name in table for name in table.index.names))


def rows_of(table: pd.DataFrame, name: str) -> list[dict[Any, Any]]:
    """With headings in lower case, and each `ticker` in its one spelling."""
    table = _with_index_as_columns(table).rename(columns=lambda each: str(each).strip().lower())
    table = table if "ticker" in table else table.rename(columns={"symbol": "ticker"})
    if "ticker" not in table or table.empty:
        raise MarketdimError(f"`{name}` needs at least one ticker; in a DataFrame, in a column `ticker`.")
    if table.columns.has_duplicates:
        raise MarketdimError(f"`{name}` has the column {quoted(table.columns[table.columns.duplicated()][0])} twice.")
    if (missing := table["ticker"].isna().to_numpy()).any():
        raise MarketdimError(f"Row {missing.argmax()} of `{name}` has no ticker.")
    return table.assign(ticker=[canonical_ticker(str(each)) for each in table["ticker"]]).to_dict("records")
