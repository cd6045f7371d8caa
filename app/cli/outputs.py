"""Where a command may write."""

import os
from contextlib import closing, suppress
from pathlib import Path

import click

from app.cli.options import CHART, INPUT, OUTPUT, TABLE
from app.settings import Settings, load_settings
from app.storage.sqlite_files import belongs_to, configured_path
from marketdim.errors import MarketdimError


def check_outputs() -> None:
    """Refuse, before the running command's work, an output that cannot be written or that would do harm."""
    outputs = _given(TABLE, CHART, OUTPUT)
    if not outputs:
        return
    _check_formats()
    settings = load_settings()
    database = configured_path(settings)
    inputs = dict.fromkeys(_given(INPUT), "this command reads")
    if database is None or database.exists():
        inputs |= _followed(settings)
    for index, output in enumerate(outputs):
        if not output.resolve().parent.is_dir():
            raise MarketdimError(f"Cannot write {output}: the folder {output.resolve().parent} does not exist.")
        if database and (belongs_to(database, output.resolve()) or _same(output, database)):
            raise MarketdimError(f"The output {output} is a file of the database. Choose another name.")
        if any(_same(output, other) for other in outputs[:index]):
            raise MarketdimError(f"Two outputs would both be written to {output.resolve()}. Choose another name.")
        for path, reader in inputs.items():
            if _same(output, path):
                raise MarketdimError(
                    f"The output {output} is one of the input files that {reader}. Choose another name."
                )
            if path.is_dir() and _is_read_with(path, output):
                raise MarketdimError(
                    f"The output {output} would be one of the input files in the folder {path}, which {reader}. "
                    "Write it outside that folder."
                )


def _given(*kinds: click.Path) -> list[Path]:
    context = click.get_current_context()
    values = [context.params[str(each.name)] for each in context.command.params if each.type in kinds]
    return [path for value in values for path in (value if isinstance(value, tuple) else [value]) if path]


def _check_formats() -> None:
    for path in _given(TABLE):
        from app.tables import check_table_name

        check_table_name(path)
    for path in _given(CHART):
        from app.plots.figure import check_chart_name

        check_chart_name(path)


def _followed(settings: Settings) -> dict[Path, str]:
    """The database is neither created nor upgraded, and commands that need none go on where it cannot be read."""
    from app.storage.database import connect
    from app.storage.schema import universes

    rows = []
    with suppress(MarketdimError), closing(connect(settings, create=False)) as database, database.read() as connection:
        rows = list(connection.execute(universes.select().with_only_columns(universes.c.name, universes.c.follow)))
    return {
        Path(path): f"the universe {name!r} follows"
        for name, follow in rows
        if follow
        for path in (*follow["paths"], follow["members"])
        if path
    }


def _is_read_with(folder: Path, output: Path) -> bool:
    """Whether `output` is, or once written will be, a table in the folder or the target of a link there."""
    from app.files.formats import PARQUET, TEXT, WORKBOOKS

    def is_table(file: Path) -> bool:
        return any(suffix.lower() in TEXT + PARQUET + WORKBOOKS for suffix in file.suffixes)

    target = output.resolve()
    if is_table(target) and any(_same(parent, folder) for parent in target.parents):
        return True
    return any(is_table(file) and _same(output, file) for file in folder.rglob("*"))


def _same(one: Path, other: Path) -> bool:
    """By any name or link, even if the file is yet to be written."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)
