"""The experiments of Bahadur and Paffenroth (2019)."""

from dataclasses import replace

import numpy as np

from app.plots.figure import BLUE, GREY, ORANGE, plain_log
from benchmarks.methods.market import panel_windows
from benchmarks.methods.page import number, picture
from marketdim.arrays import Floats
from marketdim.evaluate import evaluate
from tests.reference.digits import COLUMNS, TABLE_III, mean_over_draws
from tests.reference.manual import table
from tests.reference.measuring import DEFAULT, PAPER, history

SHARES = ["pca_share", "autoencoder_share"]
DAYS = ("2011-08-08", "2015-10-05")
PRESETS = {"default": DEFAULT, "paper": PAPER}


def digits() -> str:
    ours = np.array([[*mean_over_draws(it, COLUMNS[:4], 50), *mean_over_draws(it, COLUMNS[4:], 5)] for it in range(10)])
    body = [[it, *(f"{a:.1f} ({b})" for a, b in zip(ours[it], TABLE_III[it], strict=True))] for it in range(10)]
    gaps = np.abs(ours - TABLE_III)
    body += [["Mean gap", *map(number, gaps.mean(axis=0))], ["Largest gap", *map(number, gaps.max(axis=0))]]
    return table(["Digit", *(f"`{name}`" for name in COLUMNS)], body)


def rows() -> str:
    sizes = (2, 5, 10, 20, 30, 45, 60, 75, 90)
    with picture("methods-rows.png", 9, 3.2) as figure:
        for digit, plot in enumerate(figure.subplots(1, 2, sharey=True)):
            for name, colour, draws in (("pca", BLUE, 50), ("autoencoder", ORANGE, 3)):
                series = [f"{name}_share", f"{name}_cumulative"]
                means = np.array([mean_over_draws(digit, series, draws, size) for size in sizes])
                for label, line, style in zip(series, means.T, ("-", "--"), strict=True):
                    plot.plot(sizes, line, style, marker=".", color=colour, label=label)
            plot.set(title=f"Digit {digit}", xlabel="rows", ylabel="" if digit else "dimensions")
        plot.legend()
    return "![Dimension against the number of rows, for digits 0 and 1](methods-rows.png)"


def two_days() -> str:
    windows = panel_windows()
    windows = windows.select(np.isin(windows.days, np.array(DAYS, dtype="datetime64[D]")))
    sparsities = (0, 0.0005, 0.002, 0.005, 0.02, 0.05)
    body = []
    with picture("methods-spectra.png", 11, 5.6) as figure:
        grid = figure.subplots(2, 3, sharex=True)
        for plot, day in zip(grid[:, 0], DAYS, strict=True):
            plot.axhline(1, color=GREY, linewidth=0.6)
            plot.set(title=f"{day}: both spectra", ylabel="share of the spectrum, %", yscale="log", ylim=(0.1, 60))
        for column, (preset, method), style in zip((1, 2), PRESETS.items(), ("-", "--"), strict=True):
            for plot, result in zip(grid[:, 0], evaluate(windows, method, ["pca", "autoencoder"]), strict=True):
                for (name, estimate), colour in zip(result.estimates.items(), (BLUE, ORANGE), strict=True):
                    shares = 100 * estimate.spectrum / estimate.spectrum.sum()
                    plot.plot(*_ranked(shares), style, color=colour, label=f"{name}, {preset}")
            runs = [
                evaluate(windows, replace(method, parameters={"sparsity": it}), ["autoencoder"]) for it in sparsities
            ]
            for plot, day, results in zip(grid[:, column], DAYS, zip(*runs, strict=True), strict=True):
                for sparsity, result in zip(sparsities, results, strict=True):
                    plot.plot(*_ranked(result.estimates["autoencoder"].spectrum), label=f"λ = {sparsity:g}")
                plot.set(
                    title=f"{day}: the code, {preset} preset", ylabel="mean magnitude", yscale="log", ylim=(0.004, 9)
                )
                body.append([f"`{preset}`, {day}", *(result.values["autoencoder_share"] for result in results)])
        for plot in grid[0]:
            plot.legend(ncols=1 if plot is grid[0, 0] else 2)
        for plot in grid.flat:
            plain_log(plot.yaxis)
        for plot in grid[1]:
            plot.set_xlabel("component")
    counts = table(["`autoencoder_share` at λ =", *(f"{it:g}" for it in sparsities)], body)
    return f"![The spectra on both days, and the effect of λ](methods-spectra.png)\n\n{counts}"


def _ranked(spectrum: Floats) -> tuple[range, Floats]:
    return range(1, 51), spectrum[:50]


def presets() -> str:
    windows = panel_windows()
    tenth = windows.select(slice(None, None, 10))
    runs = {(preset, "pca_share"): history(windows, SHARES[:1], method) for preset, method in PRESETS.items()}
    runs["default", "autoencoder_share"] = history(windows, SHARES[1:])
    runs["paper", "autoencoder_share"] = history(tenth, SHARES[1:], PAPER)
    body = []
    with picture("methods-presets.png", 9, 4.8) as figure:
        for plot, preset in zip(figure.subplots(2, sharex=True, sharey=True), PRESETS, strict=True):
            for name in SHARES:
                plot.plot(runs[preset, name], linewidth=0.9, label=name)
                sample, pca = (runs[preset, it][it].loc[tenth.days] for it in (name, "pca_share"))
                figures = (sample.mean(), sample["2008-10":"2008-12"].mean(), sample.std(), sample.diff().abs().mean())
                body.append([f"`{preset}`", f"`{name}`", *map(number, figures), number(sample.corr(pca), 2)])
            plot.set(title=f"{preset.capitalize()} preset", ylabel="dimensions")
        plot.legend(ncols=2, loc="center right")
    header = [
        "Preset",
        "Series",
        "Mean",
        "Last quarter of 2008",
        "Standard deviation",
        "Mean change",
        "Correlation with PCA",
    ]
    return f"![PCA and the autoencoder in both presets](methods-presets.png)\n\n{table(header, body, text_columns=2)}"
