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


FILE_BYTES = Limit(4_000_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(1_000_000_000, "bytes unpacked from a workbook or a compressed file")
MEMBERS_BYTES = Limit(20_000_000, "bytes in a members file")
COLUMNS = Limit(25_000, "columns")
STOCKS = Limit(25_000, "stocks")
DATES = Limit(60_000, "dates")
DATED_ROWS = Limit(60_000, "rows in a table without a ticker column")
LONG_ROWS = Limit(250_000_000, "rows")
POINT_ROWS = Limit(1_000_000, "rows")
CELLS = Limit(500_000_000, "cells (dates × stocks, or rows × columns)")
WORKBOOK_CELLS = Limit(20_000_000, "cells in a sheet")
TICKER_LENGTH = Limit(100, "characters in a ticker")
