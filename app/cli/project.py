"""`marketdim project`: low-dimensional coordinates for the rows of a table."""

import logging
from pathlib import Path

import click

from app.cli.options import INPUT, output_option, plot_option, table_reading
from app.files.options import ReadOptions
from marketdim.data.screen import PRESETS
from marketdim.estimators import Isomap
from marketdim.method import Method
from marketdim.projection import METHODS

log = logging.getLogger(__name__)


@click.command()
@click.argument("file", type=INPUT)
@click.option(
    "--method",
    "name",
    type=click.Choice(METHODS, case_sensitive=False),
    default="cda",
    show_default=True,
    help="The map.",
)
@click.option("--dim", type=click.IntRange(min=1), help="Coordinates per row.  [default: the estimated dimension]")
@click.option("--standardize", is_flag=True, help="Give each column unit variance.")
@click.option("--preset", type=click.Choice(PRESETS), default="default", help="Under `paper`, PCA does not centre.")
@click.option(
    "--isomap-neighbours",
    default=Isomap.neighbours,
    show_default=True,
    help="Links from each point in Isomap's graph.",
)
@output_option
@plot_option
@table_reading
def project(
    file: Path,
    name: str,
    dim: int | None,
    standardize: bool,
    preset: str,
    isomap_neighbours: int,
    output: Path | None,
    plot: Path | None,
    reading: ReadOptions,
) -> None:
    """Map a table's rows to a few coordinates.

    Prints x1, x2, … for each row of FILE, in its order, and says how well neighbourhoods were kept.
    """
    from app.cli.outputs import check_outputs
    from app.files.points import read_points
    from app.tables import write_table
    from marketdim.projection import reduce

    method = Method.of(preset=preset, standardize=standardize, isomap_neighbours=isomap_neighbours)
    check_outputs()
    table = read_points(file, reading)
    projection = reduce.project(table.values, name, dim, method)
    coordinates, quality = projection.coordinates, projection.quality
    if projection.estimate is not None:
        log.info("The estimated dimension is %.2f; using --dim %d.", projection.estimate, coordinates.shape[1])
    log.info(
        "Trustworthiness %.4f, continuity %.4f (%d neighbours of %d rows).",
        quality.trustworthiness,
        quality.continuity,
        quality.neighbours,
        quality.scored,
    )
    write_table(projection.columns, output)
    if plot:
        from app.plots.projection import draw_projection

        draw_projection(plot, projection, table, f"{file.name} by {name}")
