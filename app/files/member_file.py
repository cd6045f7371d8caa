"""The file that names a universe's stocks, with weights or without."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from app.files.options import ReadOptions
from marketdim.data.membership import Members


@dataclass(frozen=True)
class MemberFile:
    path: Path
    has_holdings: bool = False

    def __str__(self) -> str:
        return str(self.path.absolute())

    def read(self, reading: ReadOptions, prices: Sequence[Path] = ()) -> Members:
        """Beside price files, a sheet's name is theirs, and their closes can turn quantities into weights."""
        from app.files.holdings import read_holdings  # these load pyarrow, and the server holds this class too
        from app.files.members import read_members
        from app.files.traded import traded_in

        own = replace(reading, sheet=None) if prices else reading
        if self.has_holdings:
            return read_holdings(self.path, own, traded_in(prices, reading) if prices else None)
        return read_members(self.path, own)
