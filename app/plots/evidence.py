"""What one table's estimates were read from: spectra with their cut-offs, and curves with their fitted ranges."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from app.plots.figure import BLUE, GREEN, GREY, ORANGE, RED, chart, plain_log
from marketdim.arrays import Floats
from marketdim.estimators import box_counting, correlation_dimension, twonn
from marketdim.geometry.neighbours import pairwise_distances
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate

_TITLES = {"pca": "PCA", "autoencoder": "Autoencoder", "isomap": "Isomap"}
_MOST_MARKS = 400


def plot_evidence(stack: Stack, estimates: Mapping[str, Estimate], method: Method, path: Path) -> None:
    """One panel for each of `estimates` (by estimator) that has a spectrum or a curve, and one of the distances."""
    curves = {"correlation_dimension": _draw_pairs, "twonn": _draw_ratios, "box_counting": _draw_boxes}
    panels: list[Callable[[Axes], None]] = []
    for name, estimate in estimates.items():
        if estimate.spectrum is not None:
            panels.append(partial(draw_spectrum, _TITLES.get(name, name), estimate.spectrum, estimate.values))
        elif name in curves and (slope := estimate.values[name]) is not None:
            panels.append(partial(curves[name], stack, method, slope))
    panels.append(partial(_draw_distances, stack))
    across = 2 if len(panels) == 4 else min(len(panels), 3)
    down = -(-len(panels) // across)
    with chart(path, 4 * across, 3.2 * down) as figure:
        for position, draw in enumerate(panels, start=1):
            draw(figure.add_subplot(down, across, position))


def draw_spectrum(title: str, spectrum: Floats, counts: Mapping[str, float | None], plot: Axes) -> None:
    """Each line stands just after the last component that its rule counts."""
    shown = max(60, int(1.2 * max(count or 0 for count in counts.values())))
    shares = (spectrum / spectrum.sum())[:shown]
    plot.stairs(shares, np.arange(len(shares) + 1) + 0.5, fill=True, color=BLUE, alpha=0.8)
    for (name, count), colour, style in zip(counts.items(), (ORANGE, GREEN, RED), ("-", "--", ":"), strict=True):
        plot.axvline((count or 0) + 0.5, color=colour, linestyle=style, label=f"{name.split('_')[-1]}: {count}")
    plot.set(title=title, xlabel="component", ylabel="share of the spectrum")
    plot.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    plot.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    plot.set_ylim(top=max(1.05 * shares[0], 1.45 * shares[len(shares) // 2]))  # room for the legend
    plot.legend(loc="upper right", frameon=True, edgecolor="none")


def _draw_pairs(stack: Stack, method: Method, slope: float, plot: Axes) -> None:
    [cloud] = stack.clouds
    inner, outer = correlation_dimension.fitted_radii(cloud, method.parameters["neighbours"])
    radii = inner * (outer / inner) ** np.linspace(-3, 4, 29)
    neighbours = cloud.pairs_within(radii) / len(cloud.anchors)
    plot.loglog(radii[neighbours > 0], neighbours[neighbours > 0], ".", color=BLUE)
    at_inner = np.interp(inner, radii, neighbours)
    plot.plot([inner, outer], [at_inner, at_inner * (outer / inner) ** slope], color=RED)
    plot.set(title="Correlation dimension", xlabel="radius", ylabel="mean points within the radius")
    _mark_fit(plot, inner, outer, slope)


def _draw_ratios(stack: Stack, method: Method, slope: float, plot: Axes) -> None:
    ratios, tails, fitted = twonn.curve(stack.clouds[0])
    marks = np.unique(tails.searchsorted(np.linspace(0, tails[-1], _MOST_MARKS)))
    plot.loglog(np.exp(ratios[marks]), np.exp(-tails[marks]), ".", color=BLUE, markersize=4)
    last = np.exp(ratios[fitted - 1])
    plot.plot([1, last], [1, last**-slope], color=RED)
    plot.set(title="TwoNN", xlabel="second over first neighbour's distance", ylabel="share of points beyond it")
    _mark_fit(plot, 1, last, slope)


def _draw_boxes(stack: Stack, method: Method, slope: float, plot: Axes) -> None:
    sides, occupied = box_counting.curve(stack.tables[0])
    plot.loglog(sides, occupied, ".", color=BLUE)
    plot.plot(sides, sides**slope * np.exp(np.log(occupied / sides**slope).mean()), color=RED)
    plot.set(title="Box counting", xlabel="boxes a side", ylabel="occupied boxes")
    _mark_fit(plot, sides[0], sides[-1], slope)


def _mark_fit(plot: Axes, low: float, high: float, slope: float) -> None:
    plot.axvspan(low, high, color=ORANGE, alpha=0.15, linewidth=0, label=f"fitted range: dimension {slope:.2f}")
    plain_log(plot.xaxis, plot.yaxis)
    plot.legend()


def _draw_distances(stack: Stack, plot: Axes) -> None:
    distances = pairwise_distances(stack.clouds[0])
    plot.hist(distances, bins=50, range=(0, distances.max()), histtype="stepfilled", color=GREY)
    plot.set(title="Pairwise distances", xlabel="distance", ylabel="pairs", yticks=[])
