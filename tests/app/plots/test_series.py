from datetime import date

import pytest

from app.plots.series import plot_series

DAYS = [date(2024, 1, day) for day in (2, 3, 4)]


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml")])
def test_the_extension_chooses_the_format(tmp_path, name, start):
    plot_series(DAYS[:1], {"pca_variance": [30]}, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_series_share_a_panel_only_within_an_estimator_and_unit(tmp_path):
    names = ("pca_share", "pca_variance", "effective_rank", "top_share")
    plot_series(DAYS, {name: [1, None, 2] for name in names} | {"mle": [None] * 3}, tmp_path / "chart.svg")
    chart = (tmp_path / "chart.svg").read_text("utf-8")
    assert (chart.count('id="axes_'), chart.count("undefined")) == (4, 1)


def test_a_name_is_not_read_as_mathematics(tmp_path):
    plot_series(DAYS, {r"$\price$": [1, 2, 3]}, tmp_path / "chart.svg")
    assert r"$\price$" in (tmp_path / "chart.svg").read_text("utf-8")
