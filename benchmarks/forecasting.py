"""The forecasting chain's accuracy, one step ahead, on series whose nature is known."""

from collections import Counter
from itertools import count, islice

import numpy as np
from threadpoolctl import threadpool_limits

from marketdim.arrays import Floats
from marketdim.forecasting import chain, rbf
from marketdim.forecasting.indicators import lagged
from marketdim.forecasting.scores import rmse
from marketdim.forecasting.walk import Walk, walk_forward
from tests.reference.shapes import henon, mackey_glass, quadratic, random_walk

LENGTH, SEEDS, WALKS = 1500, 5, 20


def walked(series: Floats) -> Walk:
    return walk_forward(series, np.empty((len(series), 0)), 1)


def fitted_once(series: Floats, walk: Walk) -> tuple[float, float]:
    """The errors of CCA to exactly the rounded dimension, and of a plain network, with the walk's first lags."""
    first, design = walk.origins[0], walk.fits[0].choice.design
    inputs, outcomes = lagged(series, design.lags)[:-1], series[1:]
    past = slice(design.lags, first)
    models = chain.fit(inputs[past], outcomes[past], design.dimension), rbf.fit(inputs[past], outcomes[past])
    reduced, plain = (rmse(model(inputs[first:]) - outcomes[first:]) for model in models)
    return reduced, plain


def span(values: list[float]) -> str:
    low, high = f"{min(values):.3g}", f"{max(values):.3g}"
    return low if low == high else f"{low} to {high}"


def known_dynamics() -> None:
    print(f"Errors over the linear model's, lowest to highest of {SEEDS} series of {LENGTH} values.\n")
    print("| Series | Target | `model` | CCA to q | Plain network | Correlation dimension | Lags | A posteriori |")
    print("|---|---|---|---|---|---|---|---|")
    for name, draw, target in (("Hénon", henon, 0.2), ("Mackey-Glass", mackey_glass, 0.2), ("Quadratic", quadratic, 1)):
        rows = []
        for series in islice((each for seed in count() if (each := draw(LENGTH, seed)) is not None), SEEDS):
            walk = walked(series)
            errors, design = walk.rmse(), walk.fits[-1].choice.design
            ratios = [error / errors["linear"] for error in (errors["model"], *fitted_once(series, walk))]
            rows.append([*ratios, design.correlation_dimension, design.lags, design.a_posteriori_dimension])
        print(f"| {name} | under {target} |", " | ".join(span(list(each)) for each in zip(*rows, strict=True)), "|")


def random_walks() -> None:
    walks = [walked(random_walk(LENGTH, seed)) for seed in range(WALKS)]
    print(f"\n{WALKS} random walks. Target: no skill.\n")
    print("| Forecast | Error over no change's | Correct signs |\n|---|---|---|")
    for name in ("model", "linear", "chain"):
        ratios = [walk.rmse()[name] / walk.rmse()["no_change"] for walk in walks]
        calls = [signs for walk in walks if (signs := walk.signs()[name])]
        total = sum(each.calls for each in calls)
        right = f"{sum(each.share * each.calls for each in calls) / total:.1%} of {total}" if calls else "none called"
        print(f"| `{name}` | {min(ratios):.3f} to {max(ratios):.3f}, mean {np.mean(ratios):.3f} | {right} |")
    print("\nChosen by the fits:", dict(Counter(fit.choice.forecaster for walk in walks for fit in walk.fits)))


if __name__ == "__main__":
    with threadpool_limits(1):
        known_dynamics()
        random_walks()
