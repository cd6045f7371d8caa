"""The whole method for a run of windows: screen, reduce, estimate."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from marketdim.data.screen import KEPT, REASONS, screen_window
from marketdim.data.windows import Windows
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import Estimate, WindowResult


def run_estimator(name: str, stack: Stack, method: Method) -> list[Estimate]:
    """Imported on use, so that only the autoencoder's callers pay for torch."""
    return import_module(f"marketdim.estimators.{name}").estimate(stack, method)


def evaluate(windows: Windows, method: Method, estimators: Sequence[str], device: str = "cpu") -> list[WindowResult]:
    """One result per window, in order. An estimator's exception is left to the caller."""
    outcomes = [screen_window(windows, index, method) for index in range(len(windows))]
    screened = [each for each, _ in outcomes]
    usable = [each for each in screened if not each.insufficient]
    dates = [windows.dates_in(index) for index, each in enumerate(screened) if not each.insufficient]
    stack = Stack([each.table for each in usable], [len(each.verdicts) for each in usable], device, dates)
    estimates = {name: iter(run_estimator(name, stack, method)) for name in estimators} if usable else {}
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
            )
        )
    return results
