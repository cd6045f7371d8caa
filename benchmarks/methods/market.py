"""The series on the S&P 500, 2008 to 2018."""

import pandas as pd

from app.plots.figure import BLUE, GREY, RED
from benchmarks.methods.page import number, picture
from marketdim.data.windows import Windows
from marketdim.registry import HEADLINE, nightly_series
from tests.reference.manual import table
from tests.reference.measuring import history
from tests.reference.real_data import data_file, real_windows

# label, the months within which the low is marked, and the label's offset in points
CRISES = (
    ("Financial crisis", "2008-09", "2009-03", (10, -4)),
    ("Flash crash,\nGreek bailout", "2010-05", "2010-08", (0, -26)),
    ("US downgrade,\neuro crisis", "2011-08", "2011-11", (24, -8)),
    ("China\ndevalues", "2015-08", "2015-11", (-8, -26)),
    ("Brexit\nvote", "2016-06", "2016-08", (6, -26)),
    ("VIX\nspike", "2018-02", "2018-05", (0, -26)),
)


def panel_windows(prices: str = "sp500_clean.parquet") -> Windows:
    return real_windows(data_file(prices), data_file("members.csv"))


def headline() -> str:
    counts = history(panel_windows(), [HEADLINE])[HEADLINE]
    with picture("history.png", 10, 4) as figure:
        plot = figure.add_subplot(xlim=counts.index[[0, -1]], ylim=(counts.min() - 3, counts.max() + 2))
        median = counts.median()
        plot.fill_between(counts.index, counts.clip(upper=median), median, color=RED, alpha=0.12, linewidth=0)
        plot.axhline(median, color=GREY, linewidth=0.6, linestyle=(0, (4, 3)))
        plot.plot(counts.index, counts, color=BLUE, linewidth=1.1)
        for label, first, last, offset in CRISES:
            spell = counts[first:last]
            lows = spell.index[spell == spell.min()]
            low = (lows[len(lows) // 2], spell.min())
            plot.plot(*low, "o", color=RED, markersize=4)
            plot.annotate(label, low, offset, textcoords="offset points", ha="left" if offset[0] >= 10 else "center")
        plot.annotate(
            "median", (1, median), (4, -3), xycoords=("axes fraction", "data"), textcoords="offset points", color=GREY
        )
        plot.set_title("How many independent directions the S&P 500 moved in", fontsize=13, pad=22)
        subtitle = "Principal components needed for 90% of the variance of the last 60 days' returns"
        plot.text(0, 1.03, subtitle, color=GREY, transform=plot.transAxes)
        plot.grid(False, axis="x")
        plot.spines["left"].set_visible(False)
        plot.tick_params(axis="y", length=0)
    return "![The headline from 2008 to 2018, which falls in each crisis](history.png)"


def ranges() -> str:
    values = history(panel_windows(), nightly_series())
    vix = pd.read_csv(data_file("index.csv"), index_col="date", parse_dates=True)["VIX"].reindex(values.index)
    rows = []
    for name, column in values.items():
        spread = [number(it, 2 if column.max() < 2 else 1) for it in column.quantile([0, 0.5, 1])]
        agreement = [number(column.corr(other, method="spearman"), 2) for other in (values[HEADLINE], vix)]
        rows.append([f"`{name}`", *spread, f"{column.diff().abs().mean():.2g}", *agreement])
    header = ["Series", "Lowest", "Median", "Highest", "Mean daily change", "With the headline", "With VIX"]
    expected = pd.read_csv(data_file("expected.csv"), index_col="date", parse_dates=True).filter(like="isomap")
    same = (values.reindex(expected.index)[expected.columns] == expected).all(axis=1)
    return (
        f"{table(header, rows)}\n\nUndefined values: {values.isna().sum().sum()}. All three Isomap counts equal "
        f"those of another implementation (`expected.csv` in the test data) on {same.sum():,} of {len(same):,} dates."
    )


def survivors() -> str:
    series = [HEADLINE, "pca_variance_adjusted"]
    gaps = history(panel_windows("sp500_yahoo.parquet"), series) - history(panel_windows(), series)
    rows = [
        [
            f"`{name}`",
            *(number(it, 2) for it in (gap.mean(), gap.abs().mean(), gap[:"2013"].abs().mean(), gap.abs().max())),
        ]
        for name, gap in gaps.items()
    ]
    return table(["Yahoo less the full panel", "Mean", "Mean absolute", "The same, 2008 to 2013", "Largest"], rows)
