"""How large a file may be. The limits on the history that it holds are the library's."""

from marketdim.data.limits import Limit

FILE_BYTES = Limit(4_000_000_000, "bytes in a file")
UNPACKED_BYTES = Limit(1_000_000_000, "bytes unpacked from a workbook or a compressed file")
MEMBERS_BYTES = Limit(20_000_000, "bytes in a members file")
COLUMNS = Limit(25_000, "columns")
DATED_ROWS = Limit(60_000, "rows in a table without a ticker column")
LONG_ROWS = Limit(250_000_000, "rows")
POINT_ROWS = Limit(1_000_000, "rows")
WORKBOOK_CELLS = Limit(20_000_000, "cells in a sheet")
