"""Which stocks a window keeps, and the table that the estimators get."""

import logging
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar, get_args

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
MOST_LACKING = 0.1  # of holdings' gross value
OUTLIER_RATIO = 5
MIN_TYPICAL_SPREAD = 0.01  # or bond funds would evict the stocks
_RETURN_ROUNDING = 1e-6  # returns are float32
_ROUNDING = 1e-12
_NO_RETURN = 50  # a table of points may hold anything, and exp must not overflow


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
    believed: Floats  # (days, members) the log returns, with NaN where one is missing or set aside
    scales: Floats | None = None  # (kept stocks,) what each column of `table` was multiplied by
    weights: Floats | None = None  # (kept stocks,) of holdings: signed, with a gross of 1

    @classmethod
    def whole(cls, table: Floats, points: Floats, scales: Floats | None = None) -> Self:
        """A table made from all of `points`, with no screen."""
        return cls(table, np.zeros(table.shape[1], dtype=np.int8), None, None, points, scales)

    @property
    def sizes(self) -> Floats:
        """(kept stocks,) The weights; without holdings, equal ones."""
        return np.full(self.table.shape[1], 1 / self.table.shape[1]) if self.weights is None else self.weights

    @property
    def returns(self) -> Floats:
        """(days, kept stocks) Neither centred nor scaled."""
        return self.believed.compress(self.verdicts == KEPT, axis=1).astype(np.float64, copy=False)

    @property
    def simple_returns(self) -> Floats:
        """(days, kept stocks) Centred. Money adds up in these, and not in log returns."""
        return _centre(np.expm1(self.returns.clip(max=_NO_RETURN)))[0]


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


def screen_window(windows: Windows, index: int, method: Preparation) -> tuple[Screened, list[Doubt]]:
    """With the returns that it sets aside, or keeps in doubt."""
    raw = windows.raw(index)
    confirmed = windows.confirmed_in(index) if method.kind == "portfolio" else None
    screened = screen(raw, method, confirmed, windows.kept_in(index), windows.weights_of(index))
    if (judged := screened.judged) is None or not len(cells := np.argwhere(judged != ORDINARY)):
        return screened, []
    tickers, days = windows.members_of(index), windows.dates_in(index).tolist()
    return screened, [
        Doubt(tickers[stock], days[row], round(float(raw[row, stock]), 4), VERDICTS[judged[row, stock]])
        for row, stock in cells
    ]


def screen(
    raw: Floats,
    method: Preparation,
    confirmed: Mask | None = None,
    ruled_real: Mask | None = None,
    weights: Floats | None = None,
) -> Screened:
    """Screen one window (days, members) of log returns in which NaN is missing."""
    days, members = raw.shape
    is_portfolio = method.kind == "portfolio" and method.screens
    in_question = raw if ruled_real is None else np.where(ruled_real, np.nan, raw)
    judged = judge_returns(in_question, confirmed) if is_portfolio else None
    believed = raw if judged is None else np.where(judged > BELIEVED, np.nan, raw)
    centred, spread = _centre(believed)
    missing = np.isnan(raw).sum(axis=0, dtype=np.int16)  # of `raw`, so that a false return never costs a stock
    verdicts = np.zeros(members, dtype=np.int8)
    if not method.screens:
        verdicts[missing == days] = GAPS
    else:
        verdicts[(raw == 0).sum(axis=0, dtype=np.int16) >= days / 2] = STALE
        verdicts[missing > days / 10] = GAPS
        if not is_portfolio and (passed := verdicts == KEPT).any():
            typical = max(float(np.median(spread[passed])), MIN_TYPICAL_SPREAD)
            verdicts[
                passed & ((spread if ruled_real is None else _centre(in_question)[1]) > OUTLIER_RATIO * typical)
            ] = OUTLIER

    kept = verdicts == KEPT
    table = (centred if method.centres else np.nan_to_num(raw.astype(np.float64))).compress(kept, axis=1)
    scales, insufficient = None, _insufficiency(verdicts, spread, is_weighted=weights is not None)
    if weights is not None:
        # A price that never moves is cash in all but name, and no position.
        sizes = np.where((verdicts == STALE) & (spread == 0), 0, np.abs(weights))
        insufficient = _lack_of_coverage(sizes, kept & ~np.isnan(raw[-1])) or insufficient
        weights = weights[kept] / (sizes[kept].sum() or 1)
        scales = np.abs(weights) / (np.abs(weights).max(initial=0) or 1)
        table *= scales
    elif method.standardize:
        spreads = spreads_of(table * (spread[kept] > 0))
        table, scales = table / spreads, 1 / spreads
    return Screened(table, verdicts, insufficient, judged, believed, scales, weights)


def standardize(table: Floats) -> Floats:
    """Give each column of (rows, columns) unit variance, without centring it. A constant column becomes zeros."""
    return table / spreads_of(table)


def spreads_of(table: Floats) -> Floats:
    spread = table.std(axis=0)
    return np.where(spread > _ROUNDING * np.abs(table).max(axis=0), spread, np.inf)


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


def _lack_of_coverage(sizes: Floats, priced: Mask) -> str | None:
    lacking = sizes[~priced].sum() / (sizes.sum() or 1)
    if lacking > MOST_LACKING + _ROUNDING:
        return f"holdings that make up {lacking:.0%} of the gross value lack usable prices, and a tenth is the most"
    return None


def _insufficiency(verdicts: Ints, spread: Floats, is_weighted: bool) -> str | None:
    kept, complete = verdicts == KEPT, verdicts != GAPS
    count, needed = np.count_nonzero(kept), max(MIN_STOCKS, 0 if is_weighted else (len(verdicts) + 1) // 2)
    if complete.any() and not spread[complete].any():
        return "no stock's returns vary in this window"
    if count < needed:
        return f"only {count} of {len(verdicts)} members have usable returns, and {needed} are needed"
    return None if spread[kept].any() else "no usable stock's returns vary in this window"
