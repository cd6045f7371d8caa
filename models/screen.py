"""Which stocks a window keeps."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.method import Method

REASONS = ("", "gaps", "stale", "outlier")
KEPT, GAPS, STALE, OUTLIER = range(4)


@dataclass(frozen=True)
class Screened:
    table: Floats  # (days, kept stocks) float64, as the estimators take it
    verdicts: Ints  # (members,) an index into REASONS
    insufficient: str | None  # why the window has no value


def screen(raw: Floats, method: Method) -> Screened:
    """Screen one window (days, members) of returns in which NaN is missing."""
    days, members = raw.shape
    missing = np.isnan(raw)
    counts = days - missing.sum(axis=0)
    table = np.where(missing, 0.0, raw.astype(np.float64))
    verdicts = np.zeros(members, dtype=np.int8)
    if method.is_paper:
        verdicts[counts == 0] = GAPS
    else:
        verdicts[(raw == 0).sum(axis=0) * 2 >= days] = STALE
        verdicts[(days - counts) * 10 > days] = GAPS
        table = np.where(missing, 0.0, table - table.sum(axis=0) / np.maximum(counts, 1))
        spread = np.sqrt(np.square(table).sum(axis=0) / np.maximum(counts - 1, 1))
        if (passed := verdicts == KEPT).any():
            verdicts[passed & (spread > 5 * max(float(np.median(spread[passed])), 0.01))] = OUTLIER
    table = table[:, verdicts == KEPT]
    kept = table.shape[1]
    if kept < 3 or kept * 2 < members or not table.any():
        return Screened(table, verdicts, f"only {kept} of {members} members have usable returns")
    return Screened(table / table.std(axis=0) if method.standardize else table, verdicts, None)
