"""Delimited text, plain or compressed."""

import codecs
import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from app.files import limits
from app.files.cells import kind_of
from app.files.headings import TOP_ROWS, Row, Top, find_top
from app.files.options import ReadOptions
from app.files.sections import find_sections
from app.files.stacking import stacked_tables
from app.files.table import NoTableError, RowLimit, Table, text_table
from marketdim.data.limits import CELLS, Limit
from marketdim.errors import MarketdimError
from marketdim.wording import quoted

log = logging.getLogger(__name__)

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_DIGIT = re.compile(r"\d[^a-zA-Z]{0,9}(\d|$)")  # rows of numbers settle the delimiter, and small print does not
_BLOCK = 1 << 24  # also the longest line
_TOP_CHARACTERS = (1 << 15, 1 << 22)  # to look at; the second for wide tables whose first rows are empty


class _RaggedError(MarketdimError):
    """A row of numbers has more or fewer cells than the others."""


def read_text_tables(path: Path, title: str, options: ReadOptions, row_limit: RowLimit) -> list[Table]:
    """Most files are one table, which Arrow reads at once. Only one that shows signs of more is gone through by row."""
    encoding = options.encoding
    with _decoding(path, encoding):
        for characters in _TOP_CHARACTERS:
            lines = _first_lines(path, encoding, characters)
            delimiter = _find_delimiter([line for line in lines if _DIGIT.search(line)])
            if options.decimal == "comma" and all(line.count(",") <= 1 and '"' not in line for line in lines):
                delimiter = delimiter.replace(",", ";")  # one column
            limits.COLUMNS.check(max((line.count(delimiter) + 1 for line in lines), default=0), path)
            if found := _find_top(lines, delimiter):
                break
        else:
            raise NoTableError(path)
        top, skipped = found
        _check_length(path, row_limit(top.names), top.width, skipped)
        with suppress(_RaggedError), _open(path) as stream:
            table = _read_body(stream, path, title, encoding, delimiter, top, skipped)
            if not table.is_interrupted and not _begins_with_more(lines, delimiter, top):
                return [table]
        if not (tables := _read_sections(path, title, encoding, delimiter)):
            raise NoTableError(path)
        return tables


def _begins_with_more(lines: list[str], delimiter: str, top: Top) -> bool:
    """Where a short table ends within `lines`, `top` may be that of what follows it."""
    if top.is_dated and len(top.head) < 5:
        return False
    first, *others = find_sections(_rows(lines, delimiter))
    return bool(others or first.workings)


def _rows(lines: Iterable[str], delimiter: str, ends: list[int] | None = None) -> Iterator[Row]:
    """`ends` receives the number of each row's last line, since a cell may hold several."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if ends is not None:
            ends.append(reader.line_num)
        yield list(map(str.strip, row))


def _find_top(lines: list[str], delimiter: str) -> tuple[Top, int] | None:
    """With the number of lines above the data."""
    ends = [0]
    top = find_top(list(_rows(lines, delimiter, ends)))
    return (top, ends[top.start]) if top else None


def _read_sections(path: Path, title: str, encoding: str, delimiter: str) -> list[Table]:
    with io.TextIOWrapper(_open(path), encoding, newline="") as stream:
        lines = [line.removeprefix("\ufeff") for line in stream]
    ends = [0]
    sections = find_sections(_rows(lines, delimiter, ends))

    def read(rows: range) -> Table | None:
        own = lines[ends[rows.start] : ends[rows.stop]]
        if not (found := _find_top(own[:TOP_ROWS], delimiter)):
            return None
        content = pa.BufferReader(("\n" * ends[rows.start] + "".join(own)).encode())  # which keeps the lines' numbers
        try:
            return _read_body(content, path, title, "utf-8", delimiter, found[0], ends[rows.start] + found[1])
        except _RaggedError:
            if not rows.start or found[0].is_dated:
                raise
            log.info("%s: left out the workings from line %d on.", path, ends[rows.start] + 1)
            return None

    return stacked_tables(sections, read)


def read_text_rows(path: Path, encoding: str) -> list[Row]:
    """All the rows of a small file, however ragged."""
    with _decoding(path, encoding), _open(path) as stream:
        content = stream.read(limits.MEMBERS_BYTES.most + 1)
        limits.MEMBERS_BYTES.check(len(content), path)
        lines = list(io.StringIO(content.decode(encoding).removeprefix("\ufeff"), newline=""))
        top = [line for line in lines[:TOP_ROWS] if line.strip()]
        delimiter = _find_delimiter(top)
        if top and delimiter not in top[0] and all("," in line for line in top):  # it only parts a list in one cell
            delimiter = ","
        return list(_rows(lines, delimiter))


def delimiter_of(path: Path, encoding: str) -> str:
    with _decoding(path, encoding):
        return _find_delimiter(_first_lines(path, encoding, _TOP_CHARACTERS[0]))


def _open(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression=COMPRESSIONS.get(path.suffix.lower()))


@contextmanager
def _decoding(path: Path, encoding: str) -> Iterator[None]:
    try:
        "".encode(encoding)
    except LookupError:
        raise MarketdimError(f"Unknown --encoding {quoted(encoding)}. Try cp1252, latin-1 or utf-16.") from None
    try:
        yield
    except (UnicodeError, pa.ArrowInvalid, csv.Error, OSError) as error:
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            name = "UTF-8" if _is_utf8(encoding) else encoding
            fix = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
            raise MarketdimError(f"{path} is not {name} text. {fix}") from None
        raise MarketdimError(f"{path} cannot be read as a table: {str(error)[:200]!r}.") from None


def _is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _first_lines(path: Path, encoding: str, characters: int) -> list[str]:
    lines: list[str] = []
    size = 0
    with io.TextIOWrapper(_open(path), encoding, newline="") as stream:
        for line in islice(iter(lambda: stream.readline(_BLOCK), ""), TOP_ROWS):
            if "\0" in line:
                raise UnicodeError
            lines.append(line.removeprefix("\ufeff"))
            size += len(line)
            if (size > characters and len(lines) >= 8) or size >= _BLOCK:
                break
    return lines


def _find_delimiter(lines: list[str]) -> str:
    """The first that splits most of the last lines. Commas come late, as they also stand within numbers."""
    last = [line[:2000] for line in lines if line.strip()][-20:]
    for delimiter in "\t;|,":
        if sum(delimiter in "".join(line.split('"')[::2]) for line in last) * 2 > len(last):
            return delimiter
    spaced = [line.split() for line in last[len(last) // 2 :]]
    if spaced and all(len(cells) > 1 and kind_of(cells[1]) == "number" for cells in spaced):
        return " " if kind_of(" ".join(spaced[-1])) != "date" else ","
    return ","


def _check_length(path: Path, rows: Limit, width: int, skipped: int) -> None:
    """Count lines without parsing them, and stop at the first limit passed."""
    is_packed = path.suffix.lower() in COMPRESSIONS
    if not is_packed and path.stat().st_size <= min(rows.most * width, CELLS.most):
        return  # each cell takes a byte at least
    size, feeds, returns = 0, 0, 0
    with _open(path) as stream:
        while block := stream.read(1 << 20):
            content = np.frombuffer(block, np.uint8)
            size += len(block)
            feeds += int(np.count_nonzero(content == ord("\n")))
            returns += 0 if feeds else int(np.count_nonzero(content == ord("\r")))
            rows.check(max(feeds, returns) - skipped, path)
            CELLS.check((max(feeds, returns) - skipped) * width, path)
            if is_packed:
                limits.UNPACKED_BYTES.check(size, path)


def _read_body(
    stream: pa.NativeFile, path: Path, title: str, encoding: str, delimiter: str, top: Top, skipped: int
) -> Table:
    odd: dict[int, str] = {}  # line -> text, of the notes that have too few or too many cells for a row
    broken: list[arrow_csv.InvalidRow] = []

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        cells = [cell.strip(' "') for cell in row.text.split(delimiter)]
        kinds = list(map(kind_of, cells))
        is_sentence = kinds[0] == "text" and " " in cells[0] and len(cells) < top.width
        if "date" in kinds or ("number" in kinds and not is_sentence):
            broken.append(row)
            return "error"
        odd[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(top.width)]
    try:
        body = arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(
                use_threads=False,  # so that ragged rows know their lines
                block_size=max(1 << 20, min(top.width << 13, 4 * _BLOCK)),
                skip_rows=skipped,
                column_names=names,
                encoding="utf8" if _is_utf8(encoding) else encoding,
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        if not broken:
            raise
        raise _RaggedError(
            f"{path}, line {broken[0].number}: {quoted(broken[0].text)} has {broken[0].actual_columns} cells, "
            f"where the other rows have {top.width}."
        ) from None
    lines = np.arange(skipped + 1, skipped + 1 + len(body) + len(odd), dtype=np.int32)
    table = text_table(str(path), title, top, body.columns, np.delete(lines, np.array(list(odd), int) - skipped - 1))
    notes = [line for line, text in odd.items() if text.strip(f" \t{delimiter}")]
    is_interrupted = table.is_interrupted or bool(notes and len(table) and notes[0] < table.lines[-1])
    return replace(
        table, notes=sorted([*notes, *table.notes]), is_interrupted=is_interrupted, has_semicolons=delimiter == ";"
    )
