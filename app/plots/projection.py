"""The chart of a map."""

from pathlib import Path

import numpy as np

from app.files.points import PointTable
from app.plots.figure import chart
from marketdim.projection.reduce import Projection

_MAX_DRAWN = 20_000


def draw_projection(path: Path, projection: Projection, table: PointTable, title: str) -> None:
    """The first two coordinates, coloured by the table's widest column; a single one is drawn against the row."""
    step = -(-len(table.values) // _MAX_DRAWN)
    coordinates, values, quality = projection.coordinates[::step], table.values[::step], projection.quality
    widest = int(np.ptp(values, axis=0).argmax())
    dimensions = coordinates.shape[1]
    heights = coordinates[:, 1] if dimensions > 1 else np.arange(1, len(table.values) + 1, step)
    with chart(path, 8, 6) as figure:
        plot = figure.subplots()
        size = float(np.clip(20_000 / len(values), 2, 30))
        dots = plot.scatter(coordinates[:, 0], heights, size, values[:, widest], linewidths=0, rasterized=True)
        figure.colorbar(dots, label=table.columns[widest], shrink=0.7)
        plot.set(xlabel="x1", ylabel="x2" if dimensions > 1 else "Row")
        if dimensions > 1:
            plot.set_aspect("equal", adjustable="datalim")
        shown = f", the first 2 of {dimensions} coordinates" if dimensions > 2 else ""
        plot.set_title(
            f"{title}{shown}\nTrustworthiness {quality.trustworthiness:.3f}, continuity {quality.continuity:.3f}"
        )
