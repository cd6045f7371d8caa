"""The whole method for a run of windows: screen, reduce, estimate."""

from collections.abc import Iterator, Sequence

import numpy as np

from marketdim.data.screen import KEPT, REASONS, screen_windows
from marketdim.data.screened import Screened
from marketdim.data.windows import Windows
from marketdim.forecasting.features import features
from marketdim.geometry.stack import Stack
from marketdim.method import Method
from marketdim.results import WindowResult

SQUARES = 10  # days × days matrices that the estimators hold for a window: scores, distances, paths
STATISTICS = 12  # numbers that the screen holds for each stock of a window
CHUNK_BYTES, CHUNK_WINDOWS = 64 << 20, 128


def window_bytes(windows: Windows) -> int:
    """About what the estimators go through for the widest window, which is a measure of its work."""
    return 8 * windows.length * (_width(windows) + SQUARES * windows.length)


def windows_within(budget: int, windows: Windows, method: Method) -> int:
    """How many of these can be evaluated together in about `budget` bytes.

    Neighbours share their returns, except in a portfolio, where each may set others aside.
    """
    rows = STATISTICS + 4 * windows.length * (method.kind == "portfolio")
    return max(budget // (8 * (rows * _width(windows) + SQUARES * windows.length**2)), 1)


def chunks_of(windows: Windows, method: Method) -> Iterator[Windows]:
    """In order, each small enough to be evaluated in the caller's process."""
    size = min(windows_within(CHUNK_BYTES, windows, method), CHUNK_WINDOWS)
    return (windows.select(slice(start, start + size)) for start in range(0, len(windows), size))


def evaluate(
    windows: Windows, method: Method, estimators: Sequence[str], device: str = "cpu", with_features: bool = False
) -> list[WindowResult]:
    """One result per window, in order. An estimator's exception is left to the caller."""
    outcomes = screen_windows(windows, method)
    usable = {index: screened for index, (screened, _) in enumerate(outcomes) if not screened.insufficient}
    stack = Stack.of_windows(list(usable.values()), [windows.dates_in(index) for index in usable], method, device)
    estimates = {name: iter(method.estimator(name).measure(stack)) for name in estimators} if usable else {}
    inputs = iter(features(stack, method.parameters["variance_threshold"]) if usable and with_features else ())
    names = _names(windows, [window for window, _ in outcomes])
    return [
        WindowResult(
            day=day,
            used=used,
            excluded=excluded,
            estimates={} if window.insufficient else {name: next(each) for name, each in estimates.items()},
            insufficient=window.insufficient,
            device=device,
            doubts=doubts,
            features=None if window.insufficient else next(inputs, None),
        )
        for day, (used, excluded), (window, doubts) in zip(windows.days.tolist(), names, outcomes, strict=True)
    ]


def _width(windows: Windows) -> int:
    return int(windows.members.sum(axis=1).max(initial=1))


def _names(windows: Windows, screened: list[Screened]) -> Iterator[tuple[tuple[str, ...], dict[str, str]]]:
    """The stocks that each window uses, and why it leaves out the others. Most windows repeat the one before."""
    all_tickers, reasons, last = np.array(windows.tickers, dtype=object), np.array(REASONS, dtype=object), None
    for members, window in zip(windows.members, screened, strict=True):
        if last != (last := members.tobytes() + window.verdicts.tobytes()):
            tickers, kept = all_tickers[members], window.verdicts == KEPT
            used = tuple(tickers[kept].tolist())
            excluded = dict(zip(tickers[~kept], reasons[window.verdicts[~kept]], strict=True))
        yield used, dict(excluded)
