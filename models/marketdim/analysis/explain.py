"""Why the headline moved, and what the window is made of.

The headline is a whole number, so the split is of the interpolated count, whose ceiling it is. The path from
yesterday's window to today's drops the oldest day, changes the stocks on the days that both share, then adds the
new day. In that order no step meets a return that the screen refused.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import compress
from typing import Literal

import numpy as np

from marketdim.analysis.movers import Mover, movers
from marketdim.arrays import Days, Floats, Mask
from marketdim.data.screen import KEPT, screen_window, standardize
from marketdim.data.splits import BELIEVED
from marketdim.data.windows import Windows
from marketdim.estimators.rules import interpolated_variance_count
from marketdim.geometry.stack import Stack
from marketdim.method import Method

ORDINARY_SAMPLE = 15  # days that show what an ordinary one adds
NOTABLE_CHANGE, LONE_EFFECT = 0.5, 0.2  # dimensions
LEADING_COMPONENTS, LEADING_STOCKS = 3, 8
JUMP_SIZE, JUMP_SPREADS, MAX_JUMPS = 0.2, 6, 10


@dataclass(frozen=True)
class Window:
    days: Days  # (days,)
    members: tuple[str, ...]
    raw: Floats  # (days, members) before the screen
    used: tuple[str, ...]
    table: Floats  # (days, used) after it
    set_aside: Mask  # (days, members)
    returns: Floats  # (days, used) NaN where missing or set aside
    scales: Floats | None  # (used,) of the table's columns
    weights: Floats | None  # (used,)
    held: dict[str, float | None]  # every member, with any weight


@dataclass(frozen=True)
class Change:
    """In dimensions. `entered`, `left` and `stocks` add up to `total`, which is `after` less `before`.

    So do `market` and `trades`.
    """

    before: float
    after: float
    total: float
    entered: float
    left: float
    stocks: float
    driver: Literal["entered", "left", "stocks"] | None  # None where the headline stays and the total is small
    entered_date: date
    entered_return: float  # of the average stock, or of the holdings
    left_date: date
    left_return: float
    stocks_added: list[str]
    stocks_removed: list[str]
    market: float
    trades: float  # the effect of changed members or weights
    movers: list[Mover]  # on the day that entered
    caused_by: Mover | None  # the stock that made half of the move or more, on the day that drove it


@dataclass(frozen=True)
class StockLoading:
    ticker: str
    sector: str | None
    loading: float


@dataclass(frozen=True)
class SectorLoading:
    sector: str
    weight: float  # its stocks' share of the squared loadings
    mean_loading: float


@dataclass(frozen=True)
class Component:
    variance_share: float
    stocks: list[StockLoading]
    sectors: list[SectorLoading]


@dataclass(frozen=True)
class Jump:
    ticker: str
    date: date
    log_return: float
    stock_used: bool
    return_used: bool


def window_at(windows: Windows, index: int, method: Method) -> Window | None:
    """None where it has no value."""
    screened, _ = screen_window(windows, index, method)
    if screened.insufficient:
        return None
    raw, members = windows.raw(index), tuple(windows.members_of(index))
    used = tuple(compress(members, screened.verdicts == KEPT))
    set_aside = np.zeros(raw.shape, dtype=bool) if screened.judged is None else screened.judged > BELIEVED
    weights = windows.weights_of(index)
    held = dict(zip(members, [None] * len(members) if weights is None else weights.tolist(), strict=True))
    parts = screened.table, set_aside, screened.returns, screened.scales, screened.weights
    return Window(windows.dates_in(index), members, raw, used, *parts, held)


def spectrum(table: Floats) -> Floats:
    return Stack([table], [table.shape[1]]).singular_values[0]


def change(yesterday: Window, today: Window, method: Method) -> Change:
    """Any day adds a little to the count, so the two days are each measured against an ordinary one."""
    before, after = _count(yesterday.table, method), _count(today.table, method)
    shared = today.table[:-1]
    with_new_stocks = _count(shared, method)
    traded = yesterday.held != today.held
    with_old_stocks = _count(yesterday.table[1:], method) if traded or yesterday.used != today.used else with_new_stocks
    sample = np.unique(np.linspace(0, len(shared) - 1, ORDINARY_SAMPLE).round().astype(int))
    ordinary = with_new_stocks - float(np.median([_count(np.delete(shared, row, axis=0), method) for row in sample]))
    parts: dict[Literal["entered", "left", "stocks"], float] = {
        "entered": after - with_new_stocks - ordinary,
        "left": with_old_stocks - before + ordinary,
        "stocks": with_new_stocks - with_old_stocks,
    }
    total = after - before
    is_notable = abs(total) >= NOTABLE_CHANGE or np.ceil(before) != np.ceil(after)
    driver = max(parts, key=lambda name: parts[name] * total) if is_notable else None
    entered = _movers(today, -1, method)
    # A stock's effect is undone when its day leaves.
    suspects = [replace(it, effect=-it.effect) for it in _movers(yesterday, 0, method)] if driver == "left" else entered
    is_cause = driver in ("entered", "left") and suspects and suspects[0].effect / total >= 0.5
    return Change(
        before=before,
        after=after,
        total=total,
        entered=parts["entered"],
        left=parts["left"],
        stocks=parts["stocks"],
        driver=driver,
        entered_date=today.days[-1].item(),
        entered_return=_average_return(today, -1),
        left_date=yesterday.days[0].item(),
        left_return=_average_return(yesterday, 0),
        stocks_added=sorted(set(today.used) - set(yesterday.used)),
        stocks_removed=sorted(set(yesterday.used) - set(today.used)),
        market=total - parts["stocks"] * traded,
        trades=parts["stocks"] * traded,
        movers=entered,
        caused_by=suspects[0] if is_cause and abs(suspects[0].effect) >= LONE_EFFECT else None,
    )


def components(window: Window, sectors: Mapping[str, str | None]) -> list[Component]:
    """Loadings have unit length, and the sign that makes their sum positive."""
    stack = Stack([window.table], [len(window.members)])
    scores = stack.scores[0]
    variances = np.square(scores).sum(axis=0)
    found = []
    for axis in np.flatnonzero(variances[:LEADING_COMPONENTS]):
        loadings = window.table.T @ scores[:, axis] / variances[axis]
        loadings *= 1 if loadings.sum() >= 0 else -1
        stocks = [
            StockLoading(ticker, sectors.get(ticker), loading)
            for ticker, loading in zip(window.used, loadings.tolist(), strict=True)
        ]
        leading = sorted(stocks, key=lambda stock: -abs(stock.loading))[:LEADING_STOCKS]
        found.append(Component(float(variances[axis] / variances.sum()), leading, _by_sector(stocks)))
    return found


def jumps(window: Window) -> list[Jump]:
    """Returns that stand far from both the market's that day and the stock's others, as a spin-off's does."""
    priced_days = ~np.isnan(window.raw).all(axis=1)
    raw, days = window.raw[priced_days].astype(np.float64), window.days[priced_days]
    excess = np.nan_to_num(raw - np.nanmedian(raw, axis=1, keepdims=True)) ** 2
    others = (excess.sum(axis=0) - excess) / np.maximum((~np.isnan(raw)).sum(axis=0) - 1, 1)
    rows, stocks = np.nonzero((excess >= JUMP_SIZE**2) & (excess >= JUMP_SPREADS**2 * others))
    largest = np.argsort(-excess[rows, stocks], kind="stable")[:MAX_JUMPS]
    found = []
    for row, stock in zip(rows[largest], stocks[largest], strict=True):
        is_used = window.members[stock] in window.used
        counts = is_used and not window.set_aside[priced_days][row, stock]
        found.append(Jump(window.members[stock], days[row].item(), float(raw[row, stock]), is_used, counts))
    return found


def _count(table: Floats, method: Method) -> float:
    """Of some rows of a screened table, centred and scaled anew as a window of their own would be."""
    if method.centres:
        table = table - table.mean(axis=0)
    values = spectrum(standardize(table) if method.standardize else table)
    return float(interpolated_variance_count(values, method.parameters["variance_threshold"])) if values.any() else 0.0


def _movers(window: Window, row: int, method: Method) -> list[Mover]:
    return movers(window.table, row, window.returns[row], window.scales, window.used, partial(_count, method=method))


def _average_return(window: Window, row: int) -> float:
    returns = window.returns[row]
    if window.weights is not None:
        return float(np.nan_to_num(np.expm1(returns)) @ window.weights)
    return float(np.expm1(np.nansum(returns) / max(np.isfinite(returns).sum(), 1)))


def _by_sector(stocks: Sequence[StockLoading]) -> list[SectorLoading]:
    loadings = defaultdict(list)
    for stock in stocks:
        if stock.sector:
            loadings[stock.sector].append(stock.loading)
    sectors = [SectorLoading(name, float(np.dot(own, own)), float(np.mean(own))) for name, own in loadings.items()]
    return sorted(sectors, key=lambda sector: -sector.weight)
