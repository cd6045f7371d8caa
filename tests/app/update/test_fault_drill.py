import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.drill.reference import Reference
from tests.markets import made_up_prices


def test_a_slice_of_the_drill():
    """In a process of its own, since the drill forks."""
    command = [sys.executable, "-m", "benchmarks.fault_drill", "4"]
    result = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "4 of 4 runs" in result.stdout


@pytest.mark.usefixtures("no_autoencoder")
def test_a_count_may_differ_only_at_its_threshold():
    prices = made_up_prices(days=21, stocks=20)
    Path("members.csv").write_text("\n".join(["ticker", *prices]))
    variances = np.linalg.svd(np.log(prices).diff().dropna().pipe(lambda it: it - it.mean()), compute_uv=False) ** 2
    edge = variances[:8].sum() / variances.sum()

    def one_more(threshold):
        reference = Reference(prices, "--series", "pca_variance", "--variance-threshold", threshold)
        return reference.check(reference.values.assign(pca_variance=9))

    assert one_more(edge - 1e-6) == 1
    with pytest.raises(AssertionError, match="more than rounding"):
        one_more(edge - 1e-3)
