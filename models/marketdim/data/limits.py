"""How much input is accepted: well above 10,000 stocks over 50 years."""

from dataclasses import dataclass

from marketdim.errors import MarketdimError


@dataclass(frozen=True)
class Limit:
    most: int
    of: str

    def check(self, count: int, source: object) -> None:
        if count > self.most:
            raise MarketdimError(f"{source} is past the limit of {self.most:,} {self.of}.")


STOCKS = Limit(25_000, "stocks")
DATES = Limit(60_000, "dates")
CELLS = Limit(500_000_000, "cells (dates × stocks, or rows × columns)")
TICKER_LENGTH = Limit(100, "characters in a ticker")
