"""Which positions carry the risk, and which are the same bet."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from marketdim.arrays import Floats, Ints
from marketdim.data.screen import KEPT, screen_window
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.estimators.bets import PERFECT_HEDGE
from marketdim.method import Method
from marketdim.results import significant

SAME_BET = 0.7  # the mean |correlation| at which two groups of positions join


@dataclass(frozen=True)
class Position:
    """All but the ticker is None for a position that the screen left out."""

    ticker: str
    weight: float | None = None  # signed, of a gross value of 1
    risk_share: float | None = None  # wᵢ(Σw)ᵢ / σₚ²: they add up to 1, and a hedge's is negative
    cluster: int | None = None  # from 1, by the risk that a cluster's positions carry


def positions_in(windows: Windows, index: int, method: Method) -> list[Position]:
    """The largest share of the risk first. Without holdings, the members weigh equally."""
    window, _ = screen_window(windows, index, method)
    if window.insufficient:
        raise MarketdimError(f"{windows.days[index]} has no value: {window.insufficient}.")
    returns, weights, members = window.simple_returns, window.sizes, windows.members_of(index)
    lengths, together = np.linalg.norm(returns, axis=0), returns @ weights
    has_risk = np.linalg.norm(together) > PERFECT_HEDGE * (lengths @ np.abs(weights))
    shares = weights * (together @ returns) / (together @ together) if has_risk else np.zeros(len(weights))
    clusters = _clusters(returns / np.where(lengths > 0, lengths, np.inf), np.abs(shares))
    used = list(compress(members, window.verdicts == KEPT))
    return [
        Position(used[at], significant(weights[at]), significant(shares[at]) if has_risk else None, int(clusters[at]))
        for at in np.argsort(-shares, kind="stable")
    ] + [Position(ticker) for ticker in compress(members, window.verdicts != KEPT)]


def _clusters(units: Floats, risks: Floats) -> Ints:
    """Average linkage on 1 − |ρ|, so that positions which mirror each other belong together too."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import
    from scipy.spatial.distance import squareform

    distances = squareform(np.clip(1 - np.abs(units.T @ units), 0, 1), checks=False)
    labels = fcluster(linkage(distances, "average"), 1 - SAME_BET, "distance") - 1
    return np.argsort(np.argsort(-np.bincount(labels, risks), kind="stable"))[labels] + 1
