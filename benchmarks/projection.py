"""Each map's quality on a Swiss roll and a sphere, and CCA's speed beside scikit-learn's iterative MDS."""

import time
from collections.abc import Callable

import numpy as np
from sklearn.manifold import MDS
from threadpoolctl import threadpool_limits

from marketdim.method import Method
from marketdim.projection import METHODS, reduce
from marketdim.projection.quality import quality
from tests.reference.shapes import sphere, swiss_roll

FITTED, HELD_OUT, SEEDS = 2000, 500, 3
SHAPES = {"Swiss roll": lambda count, seed: swiss_roll(count, seed)[0], "Sphere": sphere}


def accuracy() -> None:
    print(f"Means over {SEEDS} samples of {FITTED} points and {HELD_OUT} more. Target for cca or cda: 0.98.\n")
    print("| Shape | Method | Trustworthiness | Held out | Continuity | Held out |\n|---|---|---|---|---|---|")
    for shape, draw in SHAPES.items():
        for name in METHODS:
            scores = []
            for seed in range(SEEDS):
                points = draw(FITTED + HELD_OUT, seed)
                placed = reduce.fit(points[:FITTED], name, 2, Method())(points)
                seen = quality(points[:FITTED], placed[:FITTED])
                new = quality(points, placed, np.arange(FITTED, len(points)))
                scores.append((seen.trustworthiness, new.trustworthiness, seen.continuity, new.continuity))
            print(f"| {shape} | `{name}` |", " | ".join(f"{score:.3f}" for score in np.mean(scores, axis=0)), "|")


def speed() -> None:
    print(f"\nCPU seconds on one core for {FITTED} points, best of 2. Target: twice as fast as the quicker MDS.\n")
    print("| Shape | Method | Seconds | MDS, random start | MDS, classical start | Times faster |")
    print("|---|---|---|---|---|---|")
    for shape, draw in SHAPES.items():
        points = draw(FITTED, 0)
        runs: dict[str, Callable[..., object]] = {
            **{name: lambda rows, name=name: reduce.fit(rows, name, 2, Method())(rows) for name in ("cca", "cda")},
            **{start: MDS(2, n_init=1, init=start, random_state=0).fit for start in ("random", "classical_mds")},
        }
        best = dict.fromkeys(runs, np.inf)
        for name, run in [*runs.items()] * 2:
            began = time.process_time()
            run(points)
            best[name] = min(best[name], time.process_time() - began)
        peers = best["random"], best["classical_mds"]
        for name in ("cca", "cda"):
            seconds = " | ".join(f"{each:.2f}" for each in (best[name], *peers))
            print(f"| {shape} | `{name}` | {seconds} | {min(peers) / best[name]:.1f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        accuracy()
        speed()
