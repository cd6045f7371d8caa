"""Computing windows in the caller's process, or on joblib's where it asks for them."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import chain
from numbers import Integral
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.evaluate import chunks_of, evaluate
from marketdim.method import Method
from marketdim.network import require_torch
from marketdim.registry import ESTIMATORS
from marketdim.results import WindowResult

_Item = TypeVar("_Item")


def one_thread(trains: bool = False) -> AbstractContextManager[Any]:
    """For as long as the block lasts. The matrices are small, and threads would change how their sums round."""
    if trains:
        require_torch()
        import torch  # noqa: F401  (only a library that is loaded can be limited)
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding them takes as long as a chunk of small windows, so it is done again only after an import."""
    return ThreadpoolController()


def with_bar(items: Iterable[_Item], shown: bool, unit: str, total: int | None = None) -> Iterable[_Item]:
    """Even a hidden bar would start a thread, and on some systems a process."""
    if not shown:
        return items
    from tqdm.auto import tqdm

    return tqdm(items, total=total, unit=unit)


def compute(
    windows: Windows, method: Method, estimators: tuple[str, ...], n_jobs: int | None, progress: bool
) -> Iterable[WindowResult]:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise MarketdimError(f"`n_jobs` must be a number of processes, or -1 for one on each core, not {n_jobs!r}.")
    chunks = chunks_of(windows, method)
    if n_jobs in (None, 1):
        finished = (_evaluate(chunk, method, estimators) for chunk in chunks)
    else:
        from joblib import Parallel, delayed

        finished = Parallel(n_jobs, return_as="generator")(delayed(_evaluate)(it, method, estimators) for it in chunks)
    return with_bar(chain.from_iterable(finished), progress, "date", len(windows))


def _evaluate(windows: Windows, method: Method, estimators: tuple[str, ...]) -> list[WindowResult]:
    with one_thread(any(ESTIMATORS[name].trains for name in estimators)):
        return evaluate(windows, method, estimators)
