"""Which of a file's tables hold its prices, and whose they are."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.files.dates import find_date_column
from app.files.fields import names_other_measure
from app.files.table import Table
from app.files.tickers import SYMBOL
from marketdim.data.quotes import Quotes
from marketdim.data.tickers import canonical_ticker

log = logging.getLogger(__name__)

_DIFFERENT = 0.002  # the spread of the log ratio of two prices that are not one stock's


def price_tables(tables: list[Table], of_returns: bool) -> list[Table]:
    """Those with dates that are not named for something else; of sheets, only those named for prices, if any is."""
    if len(tables) == 1:
        return tables
    chosen = [table for table in tables if find_date_column(table) is not None] or tables
    chosen = [table for table in chosen if any(table.names)] or chosen
    chosen = [it for it in chosen if not names_other_measure(f"{it.sheet} {it.caption}".strip(), of_returns)] or chosen
    for word in ("return",) if of_returns else ("adj", "price", "close"):
        chosen = [table for table in chosen if word in table.sheet.lower().replace("unadj", "")] or chosen
    for table in tables:
        if not any(table is each for each in chosen):
            log.info("Left out %s%s.", table.source, "; --sheet chooses it" if table.sheet and not table.part else "")
    if not of_returns:  # of two tables of the same stocks, the first is taken
        chosen.sort(key=lambda table: "adj" not in table.caption.lower().replace("unadj", ""))
    if len({table.sheet for table in chosen}) == 1 and not _is_symbol(chosen[0].sheet):
        chosen = [replace(table, sheet="") for table in chosen]  # a sheet called `Prices` names no stock
    if len(chosen) > 1 and all(_is_symbol(table.caption) and not table.sheet for table in chosen):
        chosen = [replace(table, title=table.caption) for table in chosen]
    return chosen


def adds_to(quotes: Quotes, earlier: Sequence[Quotes]) -> bool:
    """Whether a sheet's later table holds more of the same: other dates, or other stocks under their symbols."""
    first = earlier[0]
    if quotes.field != first.field:
        return False
    known = {ticker for each in earlier for ticker in each.tickers}
    if not all(canonical_ticker(name) in known or _is_symbol(name) for name in quotes.headings):
        return False
    return not any(_covers(each, quotes) for each in earlier if not {*each.tickers}.isdisjoint(quotes.tickers))


def _is_symbol(heading: str) -> bool:
    return bool(SYMBOL.fullmatch(heading) or re.fullmatch(r"\d{4,6}(\.\w+)?|\S+ [A-Z]{2} Equity", heading))


def _covers(one: Quotes, other: Quotes) -> bool:
    """By the span of dates, so that monthly rows do not pass for more days."""
    return bool(((other.days >= one.days.min()) & (other.days <= one.days.max())).mean() > 0.5)


def named_by_file(files: list[tuple[str, list[Quotes]]]) -> list[Quotes]:
    """Sheets are named for stocks, unless workbooks have different prices on sheets of one name."""
    by_sheet = [[each for each in quotes if each.is_named_by_sheet] for _, quotes in files]
    counts = Counter(each.tickers[0] for quotes in by_sheet for each in quotes)
    twins = (
        [it for quotes in by_sheet for it in quotes if it.tickers == [name]] for name in counts if counts[name] > 1
    )
    if not any(_differ(*each[:2]) for each in twins):
        return [each for _, quotes in files for each in quotes]
    chosen: list[Quotes] = []
    for title, quotes in files:
        own: list[Quotes] = []
        for each in quotes:
            if each.is_named_by_sheet and any(_covers(other, each) for other in own):
                log.info("Left out %s; --sheet chooses it.", each.source)
            else:
                own.append(replace(each, tickers=[canonical_ticker(title)]) if each.is_named_by_sheet else each)
        chosen += own
    return chosen


def _differ(one: Quotes, other: Quotes) -> bool:
    _, here, there = np.intersect1d(one.days, other.days, return_indices=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.log(np.abs(one.values[here, 0] / other.values[there, 0]))
    steps = np.abs(np.diff(ratios[np.isfinite(ratios)]))
    return len(steps) > 1 and bool(np.median(steps) > _DIFFERENT)
