from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marketdim.data.windows import Windows
from marketdim.evaluate import STATISTICS
from marketdim.method import Method
from workers.chunks import CHUNK_BYTES, GPU_BYTES, cut
from workers.jobs import Job, Route


def chunks_of(ends, stocks, length, workers=2, on_gpu=False):
    ends = np.asarray(ends) + length - 1
    returns = np.broadcast_to(np.float32(0), (ends[-1] + 1, stocks))
    members = np.broadcast_to(True, (len(ends), stocks))
    days = np.arange(len(returns)).astype("datetime64[D]")
    windows = Windows(returns, ("",) * stocks, length, ends, days, members, days[ends])
    route = Route(("autoencoder",), None, lambda: workers)
    return list(cut(Job(windows, Method(window=length), route.estimators), replace(route, on_gpu=on_gpu)))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.integers(0, 5000), min_size=1, max_size=300), st.sampled_from([3, 500, 10_000]), st.integers(0, 9))
def test_chunks_hold_each_window_once_from_the_newest(ends, stocks, workers):
    chunks = chunks_of(sorted(ends), stocks, 60, workers)
    assert [index for chunk in reversed(chunks) for index in chunk] == list(range(len(ends)))


@pytest.mark.parametrize(("on_gpu", "budget"), [(False, CHUNK_BYTES), (True, GPU_BYTES)])
@pytest.mark.parametrize(("stocks", "length"), [(100_000, 60), (10, 1260), (10_000, 1260)])
def test_wide_or_long_windows_come_few_at_a_time(stocks, length, on_gpu, budget):
    most = max(map(len, chunks_of(range(2000), stocks, length, on_gpu=on_gpu)))
    assert most == 1 or most * 8 * (STATISTICS * stocks + length**2) <= budget


def test_scattered_dates_do_not_drag_the_whole_history_along():
    assert [len(chunk) for chunk in chunks_of([0, 1, 6000, 12_000], 10_000, 60)] == [1, 1, 2]


def test_a_gpu_takes_large_chunks():
    assert min(map(len, chunks_of(range(2769), 500, 60, workers=1, on_gpu=True)[:-1])) >= 256
