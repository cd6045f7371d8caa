import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from marketdim.data.merge import merge
from marketdim.data.panel import Panel

DAYS = np.arange("2024-01-01", "2024-01-15", dtype="datetime64[D]")
PRICES = 20 * np.exp(np.cumsum(np.random.default_rng(0).normal(0, 0.02, len(DAYS))))

subsets = st.lists(st.booleans(), min_size=len(DAYS), max_size=len(DAYS)).map(np.array).filter(any)


def download(present, scale=1.0):
    first = present.argmax()
    return Panel.of_prices(DAYS[first:], ["A"], np.where(present, PRICES * scale, np.nan)[first:, None])


def merged_as_stored(stored, new):
    """As storage calls it: with the stored days from the download's first on."""
    start = new.days[0]
    tail = merge(stored.aligned(DAYS[start <= DAYS], ["A"]), new, keep_settled=True).panel.aligned(DAYS, ["A"])
    return Panel(DAYS, ("A",), np.where((start <= DAYS)[:, None], tail.moves, stored.aligned(DAYS, ["A"]).moves))


@given(st.lists(subsets, min_size=2, max_size=4))
def test_no_day_is_lost_and_no_return_is_wrong_however_downloads_are_scaled(downloads):
    panel = download(downloads[0])
    for number, present in enumerate(downloads[1:], 2):
        panel = merged_as_stored(panel, download(present, scale=number))
    rows = np.flatnonzero(np.any(downloads, axis=0))
    assert np.flatnonzero(panel.priced).tolist() == rows.tolist()
    moves, truth = panel.moves[rows, 0], np.r_[np.inf, np.diff(np.log(PRICES[rows]))]
    np.testing.assert_allclose(moves[np.isfinite(moves)], truth[np.isfinite(moves)], atol=1e-6)


@given(subsets, subsets)
def test_downloads_that_share_a_day_give_the_returns_of_one_download(first, second):
    first[7] = second[7] = True
    panel = merged_as_stored(download(first), download(second, scale=3))
    np.testing.assert_allclose(panel.moves, download(first | second).aligned(DAYS, ["A"]).moves, atol=1e-6)


def test_the_same_download_again_changes_no_day():
    everything = np.ones(len(DAYS), dtype=bool)
    assert not len(merge(download(everything), download(everything, scale=0.98), keep_settled=True).changed_days)


def test_returns_are_replaced_cell_by_cell():
    stored = Panel.of_returns(DAYS[:3], ["A"], np.array([[0.01], [np.nan], [0.03]]))
    merged = merge(
        stored, Panel.of_returns(DAYS[:4], ["A"], np.array([[np.nan], [0.02], [0.05], [0.04]])), keep_settled=False
    )
    np.testing.assert_allclose(merged.panel.moves[:, 0], [0.01, 0.02, 0.05, 0.04])
    assert merged.changed_days.tolist() == DAYS[1:4].tolist()
