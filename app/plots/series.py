"""Series against time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from app.plots.figure import GREY, chart
from marketdim.registry import ESTIMATORS, SERIES


def plot_series(days: Sequence[date], columns: Mapping[str, Sequence[float | None]], path: Path) -> None:
    """One panel for each estimator and unit. An undefined value leaves a gap."""
    estimator_of = {series.name: entry.name for entry in ESTIMATORS.values() for series in entry.series}
    panels: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in columns:
        panels[estimator_of.get(name, name), SERIES[name].unit if name in SERIES else ""].append(name)
    across = 1 if len(panels) <= 4 else 2
    down = -(-len(panels) // across)
    with chart(path, 9 if across == 1 else 13, 1.8 + 1.6 * down) as figure:
        first = None
        for position, ((_, unit), names) in enumerate(panels.items(), start=1):
            plot = figure.add_subplot(down, across, position, sharex=first, ylabel=unit)
            first = first or plot
            _draw(plot, days, {name: columns[name] for name in names})


def _draw(plot: Axes, days: Sequence[date], columns: Mapping[str, Sequence[float | None]]) -> None:
    for name, column in columns.items():
        values = np.array(column, dtype=float)
        missing = np.pad(np.isnan(values), 1, constant_values=True)
        alone = missing[:-2] & missing[2:]  # no line would reach these
        plot.plot(np.array(days, dtype="datetime64[D]"), values, label=name, linewidth=0.9, marker=".", markevery=alone)
    if all(value is None for column in columns.values() for value in column):
        plot.text(0.5, 0.5, "undefined", color=GREY, ha="center", transform=plot.transAxes)
        plot.set_yticks([])
    plot.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, markerscale=0, handlelength=1.2)
