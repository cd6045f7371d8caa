"""The estimators on points whose dimension is known."""

import warnings

import numpy as np
import skdim

from benchmarks.estimators import PEERS
from benchmarks.methods.page import number
from marketdim.arrays import Floats
from marketdim.registry import SERIES
from tests.reference.manual import table
from tests.reference.measuring import measure
from tests.reference.planted import planted
from tests.reference.shapes import flat, henon, sierpinski, sphere, swiss_roll

NEIGHBOUR_SERIES = ("correlation_dimension", "local_pca", "twonn", "mle")
SIZES = (60, 2500)


def known_shapes(count: int, seed: int) -> dict[str, tuple[float, Floats]]:
    """name -> (true dimension, points)"""
    orbit = henon(count + 1, seed)
    manifolds = skdim.datasets.BenchmarkManifolds(random_state=seed)
    truths = manifolds.truth["Intrinsic Dimension"]
    return {
        "Line": (1, flat(1, count, seed)),
        "Plane": (2, flat(2, count, seed)),
        "Sphere": (2, sphere(count, seed)),
        "Swiss roll": (2, swiss_roll(count, seed)[0]),
        "Sierpinski triangle": (1.585, sierpinski(count, seed)),
        "Hénon attractor": (1.26, np.column_stack([orbit[1:], 0.3 * orbit[:-1]])),
    } | {f"`{name}`": (truths[name], points) for name, points in manifolds.generate(n=count).items()}


def _peer(name: str, points: Floats) -> float:
    with warnings.catch_warnings(action="ignore"):
        fitted = PEERS[name](points)
    return fitted.dimension_pw_.mean() if name == "local_pca" else fitted.dimension_


def _both_sizes(name: str, few: float, many: float) -> str:
    return f"{number(few)} / {number(many, 0 if SERIES[name].is_count else 2)}"


def shapes() -> str:
    series = (*NEIGHBOUR_SERIES, "box_counting", "pca_variance", "isomap_variance")
    readings, errors = {}, []
    for size in SIZES:
        draws = [known_shapes(size, seed) for seed in range(5 if size == 60 else 1)]
        truths = {name: truth for name, (truth, _) in draws[0].items()}
        ours = np.array([[measure(points, series) for _, points in draw.values()] for draw in draws])
        theirs = np.array(
            [[[_peer(it, points) for it in NEIGHBOUR_SERIES] for _, points in draw.values()] for draw in draws]
        )
        readings[size] = ours.mean(axis=0)
        truth = np.array(list(truths.values()), dtype=float)
        for label, among in (("up to 4", truth <= 4), ("6 to 70", truth > 4)):
            both = [np.abs(it[:, among, :4] / truth[among, None] - 1).mean(axis=(0, 1)) for it in (ours, theirs)]
            errors.append([f"{size:,}", label, *(f"{a:.1%} ({b:.1%})" for a, b in zip(*both, strict=True))])
    rows = [
        [
            name,
            truth,
            *(_both_sizes(*each) for each in zip(series, *pair, strict=True)),
        ]
        for (name, truth), *pair in zip(truths.items(), *readings.values(), strict=True)
    ]
    return "\n\n".join(
        [
            table(["Points", "True dimension", *(f"`{name}`" for name in NEIGHBOUR_SERIES)], errors, text_columns=2),
            "Each shape, at 60 / 2,500 points:",
            table(["Shape", "True", *(f"`{name}`" for name in series)], rows),
        ]
    )


def sixty_points() -> str:
    series = [name for name, entry in SERIES.items() if entry.unit in ("dimensions", "factors")]
    series = [name for name in series if name not in ("box_counting", "pca_variance_adjusted")]
    cases = {str(factors): (factors, 0.1) for factors in (2, 5, 10, 20, 40)}
    cases |= {"5, noisy": (5, 1.0), "20, noisy": (20, 1.0), "Only noise": (1, 1e6)}
    means = [
        np.mean([measure(planted(*case, seed=seed), series) for seed in range(20)], axis=0) for case in cases.values()
    ]
    rows = [[f"`{name}`", *map(number, row)] for name, row in zip(series, np.transpose(means), strict=True)]
    return table(["Planted factors", *cases], rows)
