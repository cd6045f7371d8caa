"""Which stocks a window keeps, and the table that the estimators get."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

import numpy as np

from marketdim.arrays import Floats, Ints, Mask
from marketdim.data.moments import Moments, sum_in_order
from marketdim.data.screened import Screened
from marketdim.data.splits import BELIEVED, Doubt, doubts_in, judge_returns, judge_windows
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.wording import option

log = logging.getLogger(__name__)

REASONS = ("", "gaps", "stale", "outlier")
_NO_MEMBER, KEPT, GAPS, STALE, OUTLIER = range(-1, 4)

MIN_STOCKS = 3
MARKET_MEMBERS = 50  # with fewer, one firm's collapse is the news
MOST_LACKING = 0.1  # of holdings' gross value
OUTLIER_RATIO = 5
MIN_TYPICAL_SPREAD = 0.01  # or bond funds would evict the stocks
_ROUNDING = 1e-12


Kind = Literal["market", "portfolio"]  # a market's screen may leave out an outlier; a portfolio's drops no real move
KINDS, PRESETS = get_args(Kind), ("default", "paper")


@dataclass(frozen=True)
class Preparation:
    """How a table is made ready for the estimators. The `paper` preset takes it as it is."""

    preset: str = "default"
    standardize: bool = False
    kind: Kind | None = None

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("kind", (*KINDS, None))):
            if (value := getattr(self, name)) not in choices:
                raise MarketdimError(f"Unknown {name} {value!r}: choose {' or '.join(filter(None, choices))}.")

    @property
    def screens(self) -> bool:
        return self.preset != "paper"

    centres = screens


_Prepared = TypeVar("_Prepared", bound=Preparation)


def for_holdings(method: _Prepared) -> _Prepared:
    """Holdings make a portfolio."""
    if method.kind == "market" or method.standardize:
        why = f"{option('standardize')} would undo their weights" if method.standardize else "a market has no weights"
        raise MarketdimError(f"{option('holdings')} cannot be taken, since {why}. Use {option('members')}.")
    if method.kind is None:
        log.info("Taken as a portfolio, since it has holdings. Its screen keeps every real move.")
    return replace(method, kind="portfolio")


def with_kind(method: _Prepared, members: Mask, is_index: bool = False) -> _Prepared:
    """Where the user names no kind, the members (dates, stocks) of the first full window settle it."""
    if method.kind is not None:
        return method
    counts = members.sum(axis=1)
    count = int(counts[(counts >= MIN_STOCKS).argmax()]) if len(counts) else 0
    if is_index or count >= MARKET_MEMBERS:
        log.info(
            "Taken as a market, whose screen may leave out an outlier; %s keeps them.", option("kind", "portfolio")
        )
        return replace(method, kind="market")
    log.info("Taken as a portfolio, since it starts with %d members. Its screen keeps every real move.", count)
    return replace(method, kind="portfolio")


def screen_windows(windows: Windows, method: Preparation) -> list[tuple[Screened, list[Doubt]]]:
    """Each with the returns that it sets aside, or keeps in doubt. None depends on which others are screened."""
    if not len(windows):
        return []
    if len(breaks := np.flatnonzero(np.diff(windows.ends) > windows.length)):  # the rows between are in no window
        runs = np.split(np.arange(len(windows)), breaks + 1)
        return [each for run in runs for each in screen_windows(windows.select(run), method)]
    moments = Moments(windows.returns, [windows.rows_of(index) for index in range(len(windows))])
    ruled_real = windows.marked(windows.kept)
    in_question = moments if ruled_real is None else Moments(_without(moments.returns, ruled_real), moments.windows)
    judgements = judge_windows(windows, in_question) if _is_portfolio(method) else {}
    screened = _screen(moments, windows.members, method, in_question.spreads, judgements, windows.weights)
    return [(it, [] if it.judged is None else doubts_in(windows, at, it.judged)) for at, it in enumerate(screened)]


def screen_window(windows: Windows, index: int, method: Preparation) -> tuple[Screened, list[Doubt]]:
    return screen_windows(windows.select(np.array([index])), method)[0]


def screen(raw: Floats, method: Preparation) -> Screened:
    """Screen one window (days, members) of log returns in which NaN is missing."""
    moments, judged = Moments.of_one(raw), judge_returns(raw) if _is_portfolio(method) else None
    members = np.ones(moments.spreads.shape, dtype=bool)
    return _screen(moments, members, method, moments.spreads, {} if judged is None else {0: judged})[0]


def standardize(table: Floats) -> Floats:
    """Give each column of (rows, columns) unit variance, without centring it. A constant column becomes zeros."""
    return table / spreads_of(table)


def spreads_of(table: Floats) -> Floats:
    spread = table.std(axis=0)
    return np.where(spread > _ROUNDING * np.abs(table).max(axis=0), spread, np.inf)


def _is_portfolio(method: Preparation) -> bool:
    return method.kind == "portfolio" and method.screens


def _without(returns: Floats, cells: Mask) -> Floats:
    return np.where(cells, np.nan, returns)


def _screen(
    moments: Moments,
    members: Mask,
    method: Preparation,
    spreads_in_question: Floats,
    judgements: Mapping[int, Ints],
    weights: Floats | None = None,
) -> list[Screened]:
    """The arrays are (windows, stocks). Returns that are set aside never cost a stock its place."""
    verdicts = _verdicts(moments, members, method, spreads_in_question)
    spreads = moments.spreads.copy()
    windows = [
        Screened(moments, at, stocks, verdicts[at][members[at]], method.centres, judged=judgements.get(at))
        for at, stocks in enumerate(_positions(verdicts == KEPT))
    ]
    for index, judged in judgements.items():
        if (set_aside := judged > BELIEVED).any():
            believed = moments.returns[moments.windows[index]].copy()
            believed[:, members[index]] = _without(believed[:, members[index]], set_aside)
            windows[index].moments, windows[index].index = Moments.of_one(believed), 0
            spreads[index] = windows[index].moments.spreads[0]
    is_weighted = np.zeros(len(members), dtype=bool) if weights is None else np.asarray(weights.any(axis=1))
    for window, why, own in zip(windows, _insufficiencies(verdicts, spreads, is_weighted), spreads, strict=True):
        window.insufficient = why
        if method.standardize:
            window.scales = 1 / spreads_of(window.table * (own[window.stocks] > 0))
    if weights is not None:
        _weigh(windows, weights, verdicts, spreads, moments.returns[[rows.stop - 1 for rows in moments.windows]])
    return windows


def _positions(kept: Mask) -> Iterator[Ints]:
    """Of each window's stocks. Neighbours that keep the same ones get the same array."""
    for own, has_changed in zip(kept, [True, *(kept[1:] != kept[:-1]).any(axis=1)], strict=True):
        if has_changed:
            stocks = own.nonzero()[0]
        yield stocks


def _weigh(windows: list[Screened], weights: Floats, verdicts: Ints, spreads: Floats, newest: Floats) -> None:
    """Give the windows that have holdings their weights and scales. `newest` is each one's last row of returns."""
    kept, weighted = verdicts == KEPT, np.flatnonzero(weights.any(axis=1))
    # A price that never moves is cash in all but name, and no position.
    sizes = np.where((verdicts == STALE) & (spreads == 0), 0, np.abs(weights))
    lacking = sum_in_order(sizes * (~kept | np.isnan(newest))) / _or_one(sum_in_order(sizes))
    weights = weights * kept / _or_one(sum_in_order(sizes * kept))[:, None]
    scales = np.abs(weights) / _or_one(np.abs(weights).max(axis=1, initial=0))[:, None]
    for index in weighted.tolist():
        window = windows[index]
        window.weights, window.scales = weights[index][window.stocks], scales[index][window.stocks]
        window.insufficient = _lack_of_coverage(lacking[index]) or window.insufficient


def _verdicts(moments: Moments, members: Mask, method: Preparation, spreads_in_question: Floats) -> Ints:
    """(windows, stocks)"""
    days, verdicts = moments.length, np.full(members.shape, KEPT, dtype=np.int8)
    if method.screens:
        verdicts[moments.count(moments.returns == 0) * 2 >= days] = STALE
    verdicts[moments.gaps * 10 > days if method.screens else moments.gaps == days] = GAPS
    verdicts[~members] = _NO_MEMBER
    if method.screens and not _is_portfolio(method):
        passed = verdicts == KEPT
        suspect = passed & (spreads_in_question > OUTLIER_RATIO * MIN_TYPICAL_SPREAD)
        for index in np.flatnonzero(suspect.any(axis=1)):
            ordered = np.sort(moments.spreads[index][passed[index]])
            median = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2  # np.median is slower
            verdicts[index][suspect[index] & (spreads_in_question[index] > OUTLIER_RATIO * median)] = OUTLIER
    return verdicts


def _insufficiencies(verdicts: Ints, spreads: Floats, is_weighted: Mask) -> Iterator[str | None]:
    listed, kept, varies = verdicts != _NO_MEMBER, verdicts == KEPT, spreads > 0
    complete, members = listed & (verdicts != GAPS), np.count_nonzero(listed, axis=1)
    for is_still, count, total, needed, is_usable in zip(
        complete.any(axis=1) & ~(complete & varies).any(axis=1),
        np.count_nonzero(kept, axis=1),
        members,
        np.maximum(MIN_STOCKS, np.where(is_weighted, 0, (members + 1) // 2)),
        (kept & varies).any(axis=1),
        strict=True,
    ):
        if is_still:
            yield "no stock's returns vary in this window"
        elif count < needed:
            yield f"only {count} of {total} members have usable returns, and {needed} are needed"
        else:
            yield None if is_usable else "no usable stock's returns vary in this window"


def _lack_of_coverage(lacking: float) -> str | None:
    if lacking > MOST_LACKING + _ROUNDING:
        return f"holdings that make up {lacking:.0%} of the gross value lack usable prices, and a tenth is the most"
    return None


def _or_one(totals: Floats) -> Floats:
    return np.where(totals > 0, totals, 1)
