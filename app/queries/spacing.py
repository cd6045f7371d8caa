"""How a universe's dates follow each other, so that its next ones can be named."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median_low, mode
from typing import Literal

import numpy as np

from app import calendar
from marketdim.arrays import Days

Step = Literal["day", "week", "month", "quarter", "period"]

RECENT = 260  # dates: a year of days, in which another exchange is open on several of the NYSE's holidays
MONTH = 30.44  # days
_MONTH_END = 31


@dataclass(frozen=True)
class Spacing:
    """By default, every day on which the NYSE trades."""

    unit: Literal["open day", "week", "month"] = "open day"
    length: int = 1
    anchor: int = 0  # the day of the week, or of the month
    weekdays: tuple[bool, ...] | None = None  # on which the market is open; None for the NYSE, with its holidays

    @property
    def step(self) -> Step:
        names: dict[tuple[str, int], Step] = {
            ("open day", 1): "day",
            ("week", 1): "week",
            ("month", 1): "month",
            ("month", 3): "quarter",
        }
        return names.get((self.unit, self.length), "period")

    def after(self, day: date, count: int = 1) -> date:
        """The `count`-th date after `day`."""
        units = count * self.length
        if self.unit == "open day":
            return self._open_day_after(day, units)
        if self.unit == "week":
            due = day + timedelta(weeks=units, days=(self.anchor - day.weekday() + 3) % 7 - 3)
            is_start = self.anchor == 0
        else:
            month = np.datetime64(day, "M") + units
            due = min(month.item() + timedelta(self.anchor - 1), (month + 1).item() - timedelta(1))
            is_start = self.anchor == 1
        # Where the market is closed, the date stays within its week or month.
        if is_start:
            return self._open_day_after(due - timedelta(1), 1)
        return self._open_day_after(due, 0) if self.weekdays else calendar.session_before(due + timedelta(1))

    def _open_day_after(self, day: date, count: int) -> date:
        if self.weekdays is None:
            return calendar.session_after(day, count)
        return np.busday_offset(day, count, roll="backward", weekmask=self.weekdays).astype(date)


def spacing_of(dates: Sequence[date]) -> Spacing:
    """As the latest dates show it. Of holidays, only the NYSE's are known in advance."""
    dates = dates[-RECENT:]
    if len(dates) < 2:
        return Spacing()
    days = np.array(dates, "datetime64[D]")
    gap = median_low(np.diff(days).astype(int).tolist())
    weekdays = Counter(day.weekday() for day in dates)
    [(usual_weekday, most)] = weekdays.most_common(1)
    on_nyse = calendar.are_sessions(days).mean() > 0.99

    if gap <= 4:
        regular = tuple(weekdays[each] > most / 2 for each in range(7))
        open_on = None if on_nyse and sum(regular) == 5 else regular
    else:
        open_on = None if on_nyse else tuple(each < 5 or each in weekdays for each in range(7))
        if most > 0.8 * len(dates):
            return Spacing("week", max(round(gap / 7), 1), usual_weekday, open_on)
        if gap >= 26 and (anchor := _day_of_month(dates)):
            return Spacing("month", round(gap / MONTH), anchor, open_on)
    open_days = calendar.sessions(dates[0], dates[-1]) if open_on is None else _days_on(open_on, dates[0], dates[-1])
    length = median_low(np.diff(np.searchsorted(open_days, days)).tolist())
    return Spacing("open day", max(length, 1), weekdays=open_on)


def _days_on(weekdays: tuple[bool, ...], first: date, last: date) -> Days:
    days = np.arange(np.datetime64(first), np.datetime64(last) + 1)
    return days[np.is_busday(days, weekmask=weekdays)]


def _day_of_month(dates: Sequence[date]) -> int | None:
    """None if the dates drift through the month."""
    usual = mode(day.day for day in dates)
    if sum(abs(day.day - usual) <= 4 for day in dates) < 0.8 * len(dates):
        return None
    return _MONTH_END if usual >= 28 else usual
