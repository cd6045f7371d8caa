"""`learned_dimension` beside its peers: python -m benchmarks.learned [PART ...] [--keep FOLDER] [--dadapy PYTHON]."""

import argparse
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import skdim
import torch
from joblib import Memory
from threadpoolctl import threadpool_limits

from benchmarks import learned_peers as peers
from benchmarks.estimators import seconds
from marketdim.arrays import Floats
from marketdim.estimators import Learned
from marketdim.geometry.stack import Stack
from tests.reference import held_out
from tests.reference.manual import table
from tests.reference.measuring import DEFAULT, history, measure, run_estimator
from tests.reference.planted import TAILS, planted
from tests.reference.real_data import data_file, real_windows

OURS = [series.name for series in Learned.series]
DRAWS = {2500: 1, 60: 3}  # that the peers run on
OUR_DRAWS, WINDOWS = 10, 20
FACTORS = (2, 3, 5, 10, 15, 20)


def show(title: str, header: Sequence[object], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    print(f"{title}\n\n{table(header, rows, text_columns)}\n", flush=True)


def learned(points: Floats) -> float:
    return Learned().fit(points).dimension_


def errors(estimates: Sequence[float], truths: Sequence[int]) -> Floats:
    """Relative, of the rounded estimates. A null is an error of 100%."""
    return np.nan_to_num(np.abs(np.rint(estimates) - truths) / truths, nan=1, posinf=1)


def standard_manifolds(rows: int, draws: int) -> tuple[list[str], list[Floats], list[int]]:
    drawn = [each for seed in range(draws) for each in skdim.datasets.BenchmarkManifolds(seed).generate(n=rows).items()]
    truths = skdim.datasets.BenchmarkManifolds().truth["Intrinsic Dimension"]
    return [name for name, _ in drawn], [points for _, points in drawn], [truths[name] for name, _ in drawn]


def manifolds(options: argparse.Namespace) -> None:
    kept = Memory(options.keep, verbose=0).cache
    for rows, draws in DRAWS.items():
        names, tables, truths = standard_manifolds(rows, draws)
        found = {"Learned": [learned(each) for each in tables]}
        found |= {name: kept(peers.answers)(name, tables) for name in peers.ON_MANIFOLDS}
        if options.dadapy:  # it has no default scale, so it gets the one that suits this benchmark best
            found["Gride"] = min(kept(peers.gride)(options.dadapy, tables).T, key=lambda it: errors(it, truths).mean())
        medians = pd.DataFrame({"True": truths, **found}).groupby(names, sort=False).median()
        cells = [[name, *(f"{each:.0f}" for each in row)] for name, *row in medians.itertuples()]
        cells.append(["Mean relative error", "", *(f"{errors(each, truths).mean():.1%}" for each in found.values())])
        show(f"{rows:,} points, median of {draws}", ["Manifold", *medians], cells)
        _, tables, truths = standard_manifolds(rows, OUR_DRAWS)
        show(f"{rows:,} points, {OUR_DRAWS} draws", SCORES[1:], [scores(tables, truths)], text_columns=0)


SCORES = ("Family", "Error", "TwoNN's", "Interval holds", "Median width", "Null")


def scores(tables: Sequence[Floats], truths: Sequence[int]) -> list[str]:
    return scored(np.array([measure(each, [*OURS, "twonn"]) for each in tables]), truths)


def scored(found: Floats, truths: Sequence[int]) -> list[str]:
    """The width is a share of the estimate."""
    value, low, high, twonn = found.T
    holds, width = np.mean((low <= truths) & (truths <= high)), np.nanmedian((high - low) / value)
    shares = errors(value, truths).mean(), errors(twonn, truths).mean(), holds, width, np.isnan(value).mean()
    return [f"{each:.1%}" for each in shares]


def families(_: argparse.Namespace) -> None:
    for title, group in (("Used for tuning", held_out.TUNING), ("Untouched", held_out.UNTOUCHED)):
        found = pd.DataFrame(
            [family.__name__, rows, truth, *measure(points, [*OURS, "twonn"])]
            for family in group
            for rows in held_out.ROWS
            for points, truth in held_out.tables(family, rows, 12)
        )
        parts = [
            *found.groupby(0, sort=False),
            *((f"{rows:,} rows", it) for rows, it in found.groupby(1)),
            ("All", found),
        ]
        show(title, SCORES, [[name, *scored(it.iloc[:, 3:].to_numpy(), it[2].to_numpy())] for name, it in parts])


def factors(_: argparse.Namespace) -> None:
    rivals = {
        "Learned": learned,
        "`signal_factors`": lambda window: measure(window, ["signal_factors"])[0],
        "Bai and Ng": peers.bai_ng,
        "Ahn and Horenstein": peers.ahn_horenstein,
    }
    rows = []
    for tails in TAILS:
        for name, rival in rivals.items():
            cells = []
            for count in FACTORS:
                found = np.rint([rival(planted(count, 1, seed=seed, tails=tails)) for seed in range(WINDOWS)])
                cells.append(f"{np.median(found):g} ({np.mean(abs(found - count) <= max(1, count / 10)):.0%})")
            rows.append([tails, name, *cells])
    show("60 × 500: the median, and the share within 1 or 10%", ["Tails", "Estimator", *FACTORS], rows, text_columns=2)


def sizes(_: argparse.Namespace) -> None:
    shapes = [(days, stocks) for stocks in (100, 500) for days in (60, 120, 250)]
    rows = []
    for tails in TAILS:
        for count in FACTORS:
            found = np.array(
                [[learned(planted(count, 1, *shape, seed, tails)) for shape in shapes] for seed in range(WINDOWS // 2)]
            )
            medians, agree = np.median(found, axis=0), np.mean(found.max(axis=1) <= 1.15 * found.min(axis=1))
            apart = medians.max() / medians.min() - 1
            rows.append([tails, count, *(f"{each:.1f}" for each in medians), f"{apart:.0%}", f"{agree:.0%}"])
    header = ["Tails", "Factors", *(f"{days} × {stocks}" for days, stocks in shapes), "Apart", "Draws within 15%"]
    show("Medians by the window's size", header, rows)


def speed(_: argparse.Namespace) -> None:
    tables = standard_manifolds(2500, 1)[1][::6]
    peers.answers("DANCo", [tables[0][:100]])  # compiles it
    ours = min(seconds(lambda: [learned(each) for each in tables]) for _ in range(3)) / len(tables)
    danco = seconds(partial(peers.answers, "DANCo", tables)) / len(tables)
    windows = [planted(5, 1, seed=seed) for seed in range(64)]
    stack = Stack(windows, [500] * len(windows))  # the best round finds it reduced, as the nightly run does
    rounds = [
        [seconds(partial(run_estimator, it, stack, DEFAULT)) for it in ("learned", "autoencoder")] for _ in range(5)
    ]
    window, autoencoder = np.min(rounds, axis=0) / len(windows)
    rows = [("2,500 points", "DANCo", ours, danco), ("A 60 × 500 window", "The autoencoder", window, autoencoder)]
    cells = [[*names, f"{own * 1e3:.1f}", f"{peer * 1e3:,.1f}", f"{peer / own:.1f}×"] for *names, own, peer in rows]
    show("CPU time", ["Work", "Peer", "Ours, ms", "Peer, ms", "Faster by"], cells, text_columns=2)


def market(_: argparse.Namespace) -> None:
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    series = history(windows, [*OURS, "pca_variance", "signal_factors"])
    years = series.groupby(series.index.year).median()
    show("Yearly medians", ["Series", *years.index], [[f"`{it}`", *years[it].map("{:.1f}".format)] for it in years])
    print(f"Rank correlation with the headline: {series.corr('spearman').loc[OURS[0], 'pca_variance']:.2f}")
    print(f"Nulls: {series[OURS[0]].isna().sum()} of {len(series)}")
    print(f"Median daily change: {series[OURS[0]].pct_change().abs().median():.1%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (manifolds, families, factors, sizes, speed, market)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--keep", help="a folder that keeps the peers' answers for the next run")
    parser.add_argument("--dadapy", help="the Python of an environment with DADApy; without it Gride is left out")
    chosen = parser.parse_args()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for name in chosen.parts or parts:
            parts[name](chosen)
