"""The tables that stand one below another on a sheet."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from app.files.cells import SUMMARY, kind_of
from app.files.sections import Section
from app.files.table import Table, end_to_end
from app.files.tickers import SYMBOL


def stacked_tables(sections: Sequence[Section], read: Callable[[range], Table | None]) -> list[Table]:
    """A table that only goes on under a repeated header, as after a page break, is one with the table above."""
    tables: list[Table] = []
    for section in sections:
        if (table := read(section.rows)) is None:
            continue
        table = replace(table, notes=[*table.notes, *(row + 1 for row in section.workings)])
        if tables and _goes_on(tables[-1], table):
            tables[-1] = _joined(tables[-1], table)
        else:
            source = f"{table.source}, the table from line {table.lines[0]}" if tables and len(table) else table.source
            tables.append(replace(table, source=source, part=len(tables)))
    return [table for table in tables if len(table)]


def _goes_on(above: Table, below: Table) -> bool:
    """Its first column has new cells of the same form: not the same dates again, nor years below months."""
    if above.names != below.names or not len(above) or not len(below) or SYMBOL.fullmatch(below.caption):
        return False
    here, there = (next(it for it in each.columns if it.null_count < len(it)) for each in (above, below))
    last, first = (str(cell.as_py()).strip() for cell in (here[-1], there[0]))
    if kind_of(last) != kind_of(first) or (last.isdecimal() and (len(last), len(first)) in ((6, 4), (8, 4), (8, 6))):
        return False
    if kind_of(first) == "text":
        return first not in below.names and not SUMMARY.match(first)  # a matrix, or statistics
    return pc.mean(pc.is_in(there, here.combine_chunks())).as_py() <= 0.5


def _joined(above: Table, below: Table) -> Table:
    columns = list(map(end_to_end, zip(above.columns, below.columns, strict=True)))
    lines = np.concatenate([above.lines, below.lines])
    return replace(above, columns=columns, lines=lines, notes=[*above.notes, *below.notes])
