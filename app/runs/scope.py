"""What a run is asked to do."""

from dataclasses import dataclass
from datetime import date

from marketdim.errors import MarketdimError


@dataclass(frozen=True)
class Scope:
    universe: str | None = None  # None: all of them
    start: date | None = None
    end: date | None = None
    full: bool = False  # download the whole history again
    recheck: bool = True  # download the last ten days again even where no new day has finished
    fetch: bool = True

    def __post_init__(self) -> None:
        if self.start and self.end and self.start > self.end:
            raise MarketdimError(f"--start {self.start} is after --end {self.end}.")
