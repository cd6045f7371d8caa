"""Whether numbers are what the user says they are. A few wild values, as real feeds have, decide nothing."""

from collections.abc import Sequence

import numpy as np

from marketdim.arrays import Floats, Mask
from marketdim.errors import MarketdimError
from marketdim.wording import option, quoted

_ENOUGH = 20  # values of one stock, to judge it alone
_SAMPLE = 5000  # values, to judge a whole table


def check_prices(prices: Floats, tickers: Sequence[str], source: str) -> None:
    """(days, stocks) A price stays near the day before's, and a return does not."""
    negative, positive = prices < 0, prices > 0
    if negative.any():
        _check_signs(negative, positive, tickers, source)
    if not positive.any():
        raise MarketdimError(f"{source} holds no price above zero.")
    sample = _sample(prices)
    before, after = _neighbours(sample)
    if len(before) < 3:
        return
    size, step = np.median(np.abs(before)), np.median(np.abs(after - before))
    if size < 5 and np.median(np.abs(after - before) - 0.3 * np.abs(before)) > 0:
        raise MarketdimError(
            f"{source} seems to hold returns, not prices: its values are small and erratic. {_pass_returns()}"
        )
    # A price wanders from 1, while 1 + return comes back each day.
    if len(sample) >= 2 * _ENOUGH and step > 0.001 and np.median(np.abs(before - 1)) < step < 0.1:
        raise MarketdimError(
            f"{source} seems to hold gross returns, not prices. Subtract 1 and pass {option('returns', 'simple')}."
        )


def _check_signs(negative: Mask, positive: Mask, tickers: Sequence[str], source: str) -> None:
    """Returns change sign about every other day. A feed's negative prices come in runs, in a few stocks."""
    signed = (negative | positive).sum(axis=0)
    if negative.any(axis=0).sum() * 2 >= len(tickers) and negative.sum() * 5 > signed.sum():
        raise MarketdimError(f"{source} seems to hold returns, not prices: many values are negative. {_pass_returns()}")
    flips = ((negative[1:] & positive[:-1]) | (positive[1:] & negative[:-1])).sum(axis=0)
    if (like_returns := (signed >= _ENOUGH) & (flips * 4 > signed)).any():
        name = quoted(tickers[like_returns.argmax()])
        raise MarketdimError(
            f"{source}: {name} seems to hold returns, not prices. Remove it, or pass {option('returns')}."
        )


def check_returns(returns: Floats, tickers: Sequence[str], kind: str, source: str) -> None:
    """(days, stocks) A typical daily move is about 0.01, or 1 in percent, and as often down as up."""
    sample = _sample(returns)
    values = sample[~np.isnan(sample) & (sample != 0)]
    if not len(values):
        return
    size, (before, after) = np.median(np.abs(values)), _neighbours(sample)
    is_steady = len(before) >= 3 and np.median(np.abs(after - before) - 0.1 * before) < 0
    is_large = size > (25 if kind == "percent" else 0.25)
    if (values < 0).mean() < 0.05 and (is_large or is_steady or len(sample) >= _ENOUGH):
        raise MarketdimError(
            f"{source} seems to hold prices, not returns (typically {size:.3g}). Leave out {option('returns')}."
        )
    if (like_prices := ((returns > 0.5).sum(axis=0) >= _ENOUGH) & ~(returns <= 0).any(axis=0)).any():
        raise MarketdimError(f"{source}: {quoted(tickers[like_prices.argmax()])} seems to hold prices, not returns.")
    if kind != "percent" and size > (0.12 if len(sample) >= _ENOUGH else 0.25):
        raise MarketdimError(
            f"{source} seems to be in percent (a typical move is {size:.3g}). Pass {option('returns', 'percent')}."
        )
    if kind == "percent" and len(values) >= _ENOUGH and size < 0.04 and np.quantile(np.abs(values), 0.95) < 0.15:
        raise MarketdimError(
            f"{source} seems to hold fractions (a typical move is {size:.3g}). "
            f"Pass {option('returns', 'simple')} or log."
        )


def _pass_returns() -> str:
    return f"Pass {option('returns', 'simple')}, log or percent."


def _sample(values: Floats) -> Floats:
    """Every day of a few of the stocks that have values."""
    stocks = np.flatnonzero(~np.isnan(values).all(axis=0))
    return values[:, stocks[:: len(stocks) // max(_SAMPLE // len(values), 5) + 1]]


def _neighbours(values: Floats) -> tuple[Floats, Floats]:
    """Some of the values that have one on the next day, and that one."""
    both = np.isfinite(values[:-1]) & np.isfinite(values[1:])
    some = slice(None, None, np.count_nonzero(both) // _SAMPLE + 1)
    return values[:-1][both][some], values[1:][both][some]
