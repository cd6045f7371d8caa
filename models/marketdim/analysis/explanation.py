"""One date's explanation: its parts, and the sentence that sums them up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from marketdim.analysis import explain as parts
from marketdim.analysis.movers import Mover
from marketdim.data.screen import KEPT, REASONS, screen_window
from marketdim.data.splits import Doubt, about_doubts
from marketdim.data.timeline import about_resumptions
from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.estimators.rules import variance_count
from marketdim.method import Method


@dataclass(frozen=True)
class Explanation:
    date: date
    dimension: int
    summary: str
    change: parts.Change | None  # None where the day before has no value
    components: list[parts.Component]
    jumps: list[parts.Jump]
    excluded: dict[str, str]  # ticker -> reason
    doubts: list[Doubt]

    def __str__(self) -> str:
        return self.summary


def explain_window(
    windows: Windows, index: int, method: Method, sectors: Mapping[str, str | None], before: parts.Window | None = None
) -> Explanation:
    """`before` takes the place of the window before, where that was published from other inputs."""
    day, (screened, doubts) = windows.days[index].item(), screen_window(windows, index, method)
    if (today := parts.window_at(windows, index, method)) is None:
        raise MarketdimError(f"{day} has no value: {screened.insufficient}.")
    yesterday, change = before or (parts.window_at(windows, index - 1, method) if index else None), None
    if yesterday is None:
        summary = "The day before has no value, so there is no change to explain."
    elif today.days[-1].item() != day:
        summary = about_resumptions([day])
    else:
        summary = _summary_of(change := parts.change(yesterday, today, method), today.weights is not None)
    if todays := [doubt for doubt in doubts if doubt.date == day]:
        summary += f" {about_doubts(todays)}"
    return Explanation(
        date=day,
        dimension=int(variance_count(parts.spectrum(today.table), method.parameters["variance_threshold"])),
        summary=summary,
        change=change,
        components=parts.components(today, sectors),
        jumps=parts.jumps(today),
        excluded={
            ticker: REASONS[it] for ticker, it in zip(today.members, screened.verdicts, strict=True) if it != KEPT
        },
        doubts=doubts,
    )


def _summary_of(change: parts.Change, has_holdings: bool) -> str:
    """From what to what, through which day, and which stocks."""
    old, new = math.ceil(change.before), math.ceil(change.after)
    unrounded = f"{change.before:.1f} to {change.after:.1f} unrounded"
    verb = "rose" if change.total > 0 else "fell"
    move = f"The dimension stayed at {new}" if old == new else f"The dimension {verb} from {old} to {new}"
    whole = "the holdings" if has_holdings else "the average stock"
    today = f"{whole} {_moved(change.entered_return)}"
    if change.movers:
        today += f", and the stocks that counted most were {', '.join(map(_named, change.movers[:3]))}"
    if change.driver is None:
        return f"{move} ({unrounded}). That day {today}."
    if change.driver == "stocks":
        what = "trades changed what is held" if change.trades else "the screen changed the stocks used"
        counts = f" ({len(change.stocks_added)} came and {len(change.stocks_removed)} went)"
        why = f"{what}{counts * bool(change.stocks_added or change.stocks_removed)}, and not because of the market"
    elif change.driver == "left":
        lone = change.caused_by
        then = f"{lone.ticker} alone {_moved(lone.simple_return)}" if lone else f"{whole} {_moved(change.left_return)}"
        why = f"{change.left_date} left the window, a day on which {then}"
        why += ". That is no sign of a calmer market" if change.total >= parts.NOTABLE_CHANGE else ""
    elif lone := change.caused_by:
        return f"{move} ({unrounded}), because of one stock: {lone.ticker} {_moved(lone.simple_return)} that day."
    else:
        return f"{move} ({unrounded}), mainly because of that day's moves: {today}."
    return f"{move} ({unrounded}), mainly because {why}. On {change.entered_date} {today}."


def _moved(simple_return: float) -> str:
    return f"{'rose' if simple_return > 0 else 'fell'} {abs(simple_return):.1%}"


def _named(mover: Mover) -> str:
    return f"{mover.ticker} ({mover.simple_return:+.1%})"
