"""A universe's published series, with the context that is derived from them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, Self

import sqlalchemy as sa

from app.storage.days import first_unsettled_day
from app.storage.derived import Derived, load_derived
from app.storage.publications import Publication, load_publications
from app.storage.universes import Universe
from marketdim.analysis import context


@dataclass(frozen=True)
class History:
    by_date: dict[date, Publication]  # oldest first; dates with insufficient data included
    unsettled_from: date | None  # later dates have no context yet, as it would change
    standings: Mapping[date, Derived] = field(default_factory=dict)  # of the dates that have a past of their own

    @classmethod
    def of(
        cls, publications: Iterable[Publication], unsettled_from: date | None, standings: Mapping[date, Derived]
    ) -> Self:
        """From rows in the order in which they were published."""
        newest = {each.date: each for each in publications}
        return cls(
            {day: newest[day] for day in sorted(newest) if newest[day].state != "withdrawn"}, unsettled_from, standings
        )

    @cached_property
    def dates(self) -> list[date]:
        return list(self.by_date)

    @cached_property
    def valued(self) -> list[date]:
        """The dates that have values."""
        return [day for day, each in self.by_date.items() if each.state == "published"]

    @cached_property
    def contexts(self) -> dict[date, dict[str, Any]]:
        limit = self.unsettled_from or date.max
        settled = [each for each in self.by_date.values() if each.dimension is not None and each.date < limit]
        rows = context.context([each.estimates for each in settled], [each.members for each in settled])
        found = {each.date: row for each, row in zip(settled, rows, strict=True)}
        return found | {day: found[day] | own.value for day, own in self.standings.items() if day in found}

    @property
    def has_present_regime(self) -> bool:
        """False until an upgraded universe has `fast_dimension` for its past."""
        return not context.predates_fast_dimension([self.by_date[day].estimates for day in self.valued])

    def table(self, names: Sequence[str], start: date | None, end: date | None) -> dict[str, list[Any]]:
        """Series and context columns between two dates, both included."""
        dates = self.dates[bisect_left(self.dates, start or date.min) : bisect_right(self.dates, end or date.max)]
        return {"date": dates} | {name: self._column(name, dates) for name in names}

    def _column(self, name: str, dates: Sequence[date]) -> list[Any]:
        if name in context.COLUMNS:
            return [self.contexts[day][name] if day in self.contexts else None for day in dates]
        return [self.by_date[day].estimates.get(name) for day in dates]


def load_history(connection: sa.Connection, universe: Universe, as_of: datetime | None = None) -> History:
    publications = load_publications(connection, universe, as_of=as_of)
    return History.of(
        publications,
        first_unsettled_day(connection, universe, as_of),
        load_derived(connection, universe, "standing", as_of=as_of),
    )
