"""What the table of `rolling` does not show."""

import logging
from collections import Counter
from collections.abc import Iterable

from marketdim.data.splits import Doubt, about_doubts
from marketdim.errors import MarketdimError
from marketdim.results import WindowResult

log = logging.getLogger(__name__)


class Summary:
    """On how many dates each thing happened."""

    def __init__(self) -> None:
        self.dates = 0
        self.insufficient: Counter[str] = Counter()
        self.undefined: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.left_out: Counter[tuple[str, str]] = Counter()  # by ticker and reason
        self.doubts: set[Doubt] = set()

    def add(self, result: WindowResult, series: Iterable[str]) -> None:
        self.dates += 1
        if result.excluded:
            self.left_out.update(result.excluded.items())
        self.doubts.update(result.doubts)
        for name, error in result.failures.items():
            self.failures[f"{name}: {error}"] += 1
        if result.insufficient:
            self.insufficient[result.insufficient] += 1
        for estimate in result.estimates.values():
            if empty := [name for name in series if estimate.values.get(name, 0) is None]:
                self.undefined[f"{', '.join(empty)}: {estimate.reason}"] += 1

    def check_some_value(self) -> None:
        if self.insufficient.total() == self.dates:
            reasons = ", ".join(sorted({reason for _, reason in self.left_out}))
            why = f" (left out for: {reasons})" if reasons else ""
            raise MarketdimError(f"No date has a value: {self.insufficient.most_common(1)[0][0]}{why}.")

    def check_no_failure(self) -> None:
        if self.failures:
            raise MarketdimError(f"Some values are empty because an estimator failed.{_tally(self.failures)}")

    def report(self) -> None:
        if self.left_out:
            stocks = len({ticker for ticker, _ in self.left_out})
            most = Counter({f"{ticker!r}, {reason}": count for (ticker, reason), count in self.left_out.items()})
            log.info("Stocks left out of some windows: %d.%s", stocks, _tally(most))
        if self.doubts:
            log.warning("%s", about_doubts(self.doubts))
        if self.insufficient:
            log.warning(
                "%d of %d dates have no values.%s", self.insufficient.total(), self.dates, _tally(self.insufficient)
            )
        if self.undefined:
            log.warning("Some values are undefined.%s", _tally(self.undefined))


def _tally(counts: Counter[str], most: int = 5) -> str:
    lines = [f"\n  {text} ({count} {'date' if count == 1 else 'dates'})" for text, count in counts.most_common(most)]
    return "".join(lines) + (f"\n  and {len(counts) - most} more" if len(counts) > most else "")
