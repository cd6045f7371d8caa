"""The whole method for a run of windows: screen, reduce, estimate."""

from collections.abc import Sequence

import numpy as np

from marketdim.data.screen import KEPT, REASONS, screen_window
from marketdim.data.windows import Windows
from marketdim.forecasting.features import features
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import WindowResult

SQUARES = 10  # days × days matrices that the estimators hold for a window: scores, distances, paths


def window_bytes(windows: Windows) -> int:
    """About what the widest window takes while it is computed."""
    stocks = int(windows.members.sum(axis=1).max(initial=1))
    return 8 * windows.length * (stocks + SQUARES * windows.length)


def evaluate(
    windows: Windows, method: Method, estimators: Sequence[str], device: str = "cpu", with_features: bool = False
) -> list[WindowResult]:
    """One result per window, in order. An estimator's exception is left to the caller."""
    outcomes = [screen_window(windows, index, method) for index in range(len(windows))]
    usable = {index: screened for index, (screened, _) in enumerate(outcomes) if not screened.insufficient}
    stack = Stack.of_windows(list(usable.values()), [windows.dates_in(index) for index in usable], method, device)
    estimates = {name: iter(method.estimator(name).measure(stack)) for name in estimators} if usable else {}
    inputs = iter(features(stack, method.parameters["variance_threshold"]) if usable and with_features else ())
    all_tickers, reasons = np.array(windows.tickers, dtype=object), np.array(REASONS, dtype=object)
    results = []
    for day, members, (window, doubts) in zip(windows.days.tolist(), windows.members, outcomes, strict=True):
        tickers, kept = all_tickers[members], window.verdicts == KEPT
        results.append(
            WindowResult(
                day=day,
                used=tuple(tickers[kept].tolist()),
                excluded=dict(zip(tickers[~kept], reasons[window.verdicts[~kept]], strict=True)),
                estimates={} if window.insufficient else {name: next(each) for name, each in estimates.items()},
                insufficient=window.insufficient,
                device=device,
                doubts=doubts,
                features=None if window.insufficient else next(inputs, None),
            )
        )
    return results
