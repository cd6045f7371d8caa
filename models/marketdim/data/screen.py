"""Which stocks a window keeps, and the table that the estimators get."""

import logging
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

import numpy as np

from marketdim.arrays import Floats, Ints, Mask
from marketdim.data.splits import BELIEVED, ORDINARY, VERDICTS, Doubt, judge_returns
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.wording import option

log = logging.getLogger(__name__)

REASONS = ("", "gaps", "stale", "outlier")
KEPT, GAPS, STALE, OUTLIER = range(4)

MIN_STOCKS = 3
MARKET_MEMBERS = 50  # with fewer, one firm's collapse is the news
OUTLIER_RATIO = 5
MIN_TYPICAL_SPREAD = 0.01  # or bond funds would evict the stocks
_RETURN_ROUNDING = 1e-6  # returns are float32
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


@dataclass(frozen=True)
class Screened:
    table: Floats  # (days, kept stocks) float64, as the estimators take it
    verdicts: Ints  # (members,) an index into REASONS
    insufficient: str | None  # why the window has no value
    judged: Ints | None  # (days, members) in a portfolio, the verdict on each return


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


def screen_window(windows: Windows, index: int, method: Preparation) -> tuple[Screened, list[Doubt]]:
    """With the returns that it sets aside, or keeps in doubt."""
    raw = windows.raw(index)
    screened = screen(raw, method, windows.confirmed_in(index) if method.kind == "portfolio" else None)
    if (judged := screened.judged) is None or not len(cells := np.argwhere(judged != ORDINARY)):
        return screened, []
    tickers, days = windows.members_of(index), windows.dates_in(index).tolist()
    return screened, [
        Doubt(tickers[stock], days[row], round(float(raw[row, stock]), 4), VERDICTS[judged[row, stock]])
        for row, stock in cells
    ]


def screen(raw: Floats, method: Preparation, confirmed: Mask | None = None) -> Screened:
    """Screen one window (days, members) of log returns in which NaN is missing."""
    days, members = raw.shape
    is_portfolio = method.kind == "portfolio" and method.screens
    judged = judge_returns(raw, confirmed) if is_portfolio else None
    centred, spread = _centre(raw if judged is None else np.where(judged > BELIEVED, np.nan, raw))
    missing = np.isnan(raw).sum(axis=0, dtype=np.int16)  # of `raw`, so that a false return never costs a stock
    verdicts = np.zeros(members, dtype=np.int8)
    if not method.screens:
        verdicts[missing == days] = GAPS
    else:
        verdicts[(raw == 0).sum(axis=0, dtype=np.int16) >= days / 2] = STALE
        verdicts[missing > days / 10] = GAPS
        if not is_portfolio and (passed := verdicts == KEPT).any():
            typical = max(float(np.median(spread[passed])), MIN_TYPICAL_SPREAD)
            verdicts[passed & (spread > OUTLIER_RATIO * typical)] = OUTLIER

    kept = verdicts == KEPT
    table = (centred if method.centres else np.nan_to_num(raw.astype(np.float64))).compress(kept, axis=1)
    if method.standardize:
        table = standardize(table * (spread[kept] > 0))
    return Screened(table, verdicts, _insufficiency(verdicts, spread), judged)


def standardize(table: Floats) -> Floats:
    """Give each column of (rows, columns) unit variance, without centring it. A constant column becomes zeros."""
    spread = table.std(axis=0)
    varies = spread > _ROUNDING * np.abs(table).max(axis=0)
    return table / np.where(varies, spread, np.inf)


def _centre(raw: Floats) -> tuple[Floats, Floats]:
    """Each stock less its mean, with zeros where it is missing or constant, and its standard deviation."""
    table = raw.astype(np.float64)
    missing = np.isnan(raw)
    counts = len(raw) - missing.sum(axis=0, dtype=np.int16)
    table[missing] = 0
    means = table.sum(axis=0) / np.maximum(counts, 1)
    table -= means
    table[missing] = 0
    spread = np.sqrt(np.einsum("ij,ij->j", table, table) / np.maximum(counts - 1, 1))
    constant = np.flatnonzero(spread <= _RETURN_ROUNDING * np.abs(means))
    table[:, constant] = spread[constant] = 0
    return table, spread


def _insufficiency(verdicts: Ints, spread: Floats) -> str | None:
    kept, complete = verdicts == KEPT, verdicts != GAPS
    count, needed = np.count_nonzero(kept), max(MIN_STOCKS, (len(verdicts) + 1) // 2)
    if complete.any() and not spread[complete].any():
        return "no stock's returns vary in this window"
    if count < needed:
        return f"only {count} of {len(verdicts)} members have usable returns, and {needed} are needed"
    return None if spread[kept].any() else "no usable stock's returns vary in this window"
