"""One date's explanation: its parts, and the sentence that sums them up."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from marketdim.analysis import explain as parts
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


def explain_window(windows: Windows, index: int, method: Method, sectors: Mapping[str, str | None]) -> Explanation:
    day, (screened, doubts) = windows.days[index].item(), screen_window(windows, index, method)
    if (today := parts.window_at(windows, index, method)) is None:
        raise MarketdimError(f"{day} has no value: {screened.insufficient}.")
    yesterday, change = parts.window_at(windows, index - 1, method) if index else None, None
    if yesterday is None:
        summary = "The day before has no value, so there is no change to explain."
    elif today.days[-1].item() != day:
        summary = about_resumptions([day])
    else:
        summary = _summary(change := parts.change(yesterday, today, method))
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


def _summary(change: parts.Change) -> str:
    if change.driver is None:
        return f"The unrounded count moved little, from {change.before:.1f} to {change.after:.1f}."
    moves = {
        "entered": f"{change.entered_date} entered the window: the average stock moved {change.entered_return:+.1%}",
        "left": f"{change.left_date} left the window: the average stock had moved {change.left_return:+.1%} that day",
        "stocks": f"the stocks used changed: {len(change.stocks_added)} came and {len(change.stocks_removed)} went",
    }
    verb = "rose" if change.total > 0 else "fell"
    return (
        f"The unrounded count {verb} from {change.before:.1f} to {change.after:.1f}, "
        f"mainly because {moves[change.driver]}."
    )
