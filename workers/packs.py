"""Joining the small jobs of many universes into few, which keep all workers busy and train in batches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from marketdim.data.windows import Windows
from marketdim.results import WindowResult
from workers.jobs import Job


class Pack:
    """Jobs with the same rows and method, as one `job` in which their stocks stand side by side."""

    def __init__(self, parts: dict[int, Job]) -> None:
        self.job, *others = parts.values()
        self.numbers = list(parts)
        windows = [job.windows for job in parts.values()]
        self._origins = [(number, day) for number, job in parts.items() for day in job.windows.days.tolist()]
        joined = _side_by_side(windows) if others else windows[0]
        # Several windows have the same date, so each travels under its place in `_origins`.
        labelled = replace(joined, days=np.arange(len(joined)).astype("datetime64[D]"))
        order = joined.ends.argsort(kind="stable")
        self.job = replace(self.job, windows=labelled.select(order) if others else labelled)

    def unpacked(self, results: Iterable[WindowResult]) -> dict[int, list[WindowResult]]:
        """By the number of the job that they belong to."""
        found = defaultdict(list)
        for result in results:
            number, day = self._origins[(result.day - date(1970, 1, 1)).days]
            found[number].append(replace(result, day=day))
        return found


def packs_of(jobs: Sequence[Job]) -> list[Pack]:
    alike: dict[Hashable, dict[int, Job]] = defaultdict(dict)
    for number, job in enumerate(jobs):
        if windows := job.windows:
            first, last = windows.rows[[0, -1]].tolist()
            # A mark would hold for every job in the pack that has its stock.
            is_marked = any(first <= day <= last for _, day in windows.confirmed | windows.kept)
            key = repr(job.method), job.estimators, job.with_features, windows.rows.tobytes()
            alike[number if is_marked else key][number] = job
    return sorted(map(Pack, alike.values()), key=lambda pack: len(pack.job.windows))


def _side_by_side(parts: Sequence[Windows]) -> Windows:
    """A stock stands once for all the parts that have the same returns for it."""
    owned = [list(zip(part.tickers, map(np.ndarray.tobytes, part.returns.T), strict=True)) for part in parts]
    places = {stock: place for place, stock in enumerate(sorted({stock for own in owned for stock in own}))}
    returns = np.empty((len(parts[0].rows), len(places)), dtype=np.float32)
    members = np.zeros((sum(map(len, parts)), len(places)), dtype=bool)
    weights = np.zeros(members.shape) if any(part.weights is not None for part in parts) else None
    row = 0
    for part, own in zip(parts, owned, strict=True):
        rows, columns = slice(row, row := row + len(part)), [places[stock] for stock in own]
        returns[:, columns], members[rows, columns] = part.returns, part.members
        if weights is not None and part.weights is not None:
            weights[rows, columns] = part.weights
    return Windows(
        returns=returns,
        tickers=tuple(ticker for ticker, _ in places),
        length=parts[0].length,
        ends=np.concatenate([part.ends for part in parts]),
        rows=parts[0].rows,
        members=members,
        days=np.concatenate([part.days for part in parts]),
        weights=weights,
    )
