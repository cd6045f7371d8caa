"""The screen, PCA and the autoencoder against outside answers: python -m benchmarks.window_accuracy"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from marketdim.data.screen import OUTLIER, screen
from marketdim.data.windows import Windows
from marketdim.estimators import Autoencoder
from marketdim.estimators.rules import variance_count
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from tests.reference.measuring import errors, false_returns, run_estimator
from tests.reference.plain import full_network_spectrum
from tests.reference.planted import planted
from tests.reference.real_data import data_file, real_windows

Row = tuple[str, str, str]  # the check, its result, its target
FACTORS = (2, 3, 5, 10, 20, 30)


def clean_panel(windows: Windows) -> Iterator[Row]:
    default = errors(windows, Method(), ["pca", "autoencoder"])
    for series, error in default.join(errors(windows, Method(preset="paper"), ["pca"])).items():
        result = f"equal on {(error == 0).mean():.2%} of {len(error):,} dates, at most {error.max(skipna=False):g} off"
        target = {"autoencoder_share": "within 1 on 99%"}.get(str(series), "")
        yield f"`{series}`", result, "equal on 99.5%, at most 1 off" if "pca" in str(series) else target


def dirty_panel() -> Iterator[Row]:
    error = errors(real_windows(data_file("sp500_dirty.parquet"), None), Method(), ["pca"])["pca_variance"]
    yield "`pca_variance`, unedited prices", f"{error.mean():.2f} off on average, {error.count():,} dates", "1.5"


def planted_factors() -> Iterator[Row]:
    for series, noise in (("autoencoder_variance", 0.5), ("pca_variance", 0.5), ("autoencoder_share", 0.1)):
        means = []
        for factors in FACTORS:
            stack = Stack([planted(factors, noise, seed=seed) for seed in range(10)], [500] * 10)
            means.append(
                np.mean([each.values[series] for each in run_estimator(series.split("_")[0], stack, Method())])
            )
        target = "rising; the first three within about 1" if series == "autoencoder_variance" else ""
        yield f"`{series}`, {FACTORS} factors, noise {noise}", ", ".join(f"{mean:.1f}" for mean in means), target


def full_network(windows: Windows) -> Iterator[Row]:
    tables = [screen(windows.raw(index), Method()).table for index in range(0, len(windows), 100)]
    ours = run_estimator("autoencoder", Stack(tables, [500] * len(tables)), Method())
    theirs = Autoencoder().counted(np.array([full_network_spectrum(table)[:60] for table in tables]))
    pairs = list(zip(ours, theirs, strict=True))
    spectra = max(abs(a.spectrum - b.spectrum).max() / b.spectrum[0] for a, b in pairs)
    counts = max(abs(a.values[name] - b.values[name]) for a, b in pairs for name in a.values)
    result = f"spectra within {spectra:.2%} of the largest value, counts within {counts}"
    yield f"Fast form against `torch.nn`, {len(tables)} dates", result, "counts within 1"


def false_moves(windows: Windows, trials: int = 2000) -> Iterator[Row]:
    """Plant one false move in a random 10-stock portfolio, on a random day of a random window."""
    random = np.random.default_rng(0)
    faults = ("2:1 split", [1 / 2], "75%"), ("10:1 split", [1 / 10], "99%"), ("day in cents", [100, 1 / 100], "99%")
    for fault, moves, target in faults:
        found = harmless = 0
        for _ in range(trials):
            raw = windows.raw(random.integers(len(windows)))
            raw = raw[:, random.choice(np.flatnonzero(~np.isnan(raw).any(axis=0)), 10, replace=False)]
            faulty, day = raw.copy(), random.integers(len(raw))
            faulty[day : day + len(moves), 0] += np.log(moves)[: len(raw) - day]
            found += false_returns(faulty)[day, 0]
            stack = Stack([screen(each, Method(kind="portfolio")).table for each in (raw, faulty)], [10, 10])
            harmless += np.ptp(variance_count(stack.singular_values, 0.9)) <= 1
        result = f"set aside in {found:,} of {trials:,} trials; `pca_variance` within 1 in {harmless:,}"
        yield f"A {fault} among 10 stocks", result, target


def real_moves(windows: Windows) -> Iterator[Row]:
    """What the screen costs on clean prices."""
    raw = windows.raw(windows.days.searchsorted(np.datetime64("2008-09-15")))
    screened = screen(raw, Method())
    outliers = raw[:, screened.verdicts == OUTLIER]
    whole = np.hstack([screened.table, np.nan_to_num(outliers - np.nanmean(outliers, axis=0))])
    without, within = variance_count(Stack([screened.table, whole], [500, 500]).singular_values, 0.9)
    yield "`pca_variance` on 2008-09-15", f"{without}; with its {outliers.shape[1]} outliers kept, {within}", ""
    doubted = {
        (windows.tickers[np.flatnonzero(windows.members[index])[stock]], windows.ends[index] + row)
        for index in range(len(windows))
        for row, stock in np.argwhere(false_returns(windows.raw(index)))
    }
    yield (
        "Clean returns that a small portfolio takes for false",
        ", ".join(sorted(each for each, _ in doubted)) or "none",
        "none",
    )


def main() -> None:
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    print("| Check | Result | Target |\n|---|---|---|")
    checks = clean_panel(windows), dirty_panel(), planted_factors(), full_network(windows)
    for row in chain(*checks, false_moves(windows), real_moves(windows)):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
