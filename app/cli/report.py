"""The command that writes the morning note."""

import sys
from datetime import date
from pathlib import Path

import click

from app.cli import options


@click.command()
@click.option("--date", "day", type=options.Day(), help="The close to report on.  [default: the newest]")
@click.option("-o", "--output", type=options.OUTPUT, help="An HTML file.  [default: stdout]")
def report(day: date | None, output: Path | None) -> None:
    """Write the morning note for all universes, as one HTML page."""
    from app.atomic import replacing
    from app.cli.outputs import check_outputs
    from app.report.note import write_note
    from app.report.page import as_html
    from app.settings import load_settings
    from app.storage.database import open_database
    from app.storage.universes import BUILT_IN

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the name must end in .html. A browser prints it as a PDF.", param_hint="-o")
    check_outputs()
    settings = load_settings()
    with open_database(settings).read() as connection:
        page = as_html(write_note(connection, day, settings.update_at, BUILT_IN))
    if output is None:
        sys.stdout.buffer.write(page)
        sys.stdout.buffer.flush()
        return
    with replacing(output) as draft:
        draft.write_bytes(page)
