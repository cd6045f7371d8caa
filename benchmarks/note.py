"""The morning note for 1,000 portfolios with a year of prices each, beside `status`, which reads no history.

python -m benchmarks.note [PORTFOLIOS]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.portfolios import DAYS, HERE, Shared, market


def main(portfolios: str = "1000") -> None:
    with tempfile.TemporaryDirectory() as name:
        stored = Shared(HERE, Path(name, "home"), *market(int(portfolios)))
        stored.prepare()
        note, status = (stored.run(DAYS - 1, words)[1] for words in (["report", "-o", "note.html"], ["status"]))
        [(dates,)], size = stored.sql("SELECT count(*) FROM publications"), (stored.folder / "note.html").stat().st_size
    print(f"{dates:,} dates. CPU time: report {note:.1f} s, status {status:.1f} s. The page has {size / 1000:.0f} kB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
