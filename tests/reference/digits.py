"""Table III of Bahadur and Paffenroth (2019), and its experiment on MNIST's digits."""

from functools import cache

import numpy as np
import pandas as pd

from marketdim.arrays import Floats
from tests.reference.measuring import PAPER, measure
from tests.reference.real_data import data_file

COLUMNS = [f"{name}_{rule}" for name in ("pca", "isomap", "autoencoder") for rule in ("cumulative", "share")]


TABLE_III = np.array(  # digits down, COLUMNS across
    [
        [42, 30, 22, 27, 32, 22],
        [37, 26, 21, 25, 24, 13],
        [44, 35, 22, 28, 32, 22],
        [43, 34, 23, 28, 31, 19],
        [43, 33, 22, 27, 31, 20],
        [44, 34, 22, 27, 32, 22],
        [42, 31, 22, 27, 32, 21],
        [42, 31, 22, 27, 30, 19],
        [43, 34, 22, 28, 31, 20],
        [42, 31, 22, 27, 30, 18],
    ]
)


@cache
def _mnist() -> Floats:
    return pd.read_csv(data_file("mnist_5k.csv.gz"), header=None).to_numpy()


def mean_over_draws(digit: int, series: list[str], draws: int, size: int = 60) -> Floats:
    """Under the `paper` preset, on random sets of `size` images with pixels in 0 to 1."""
    images = _mnist()[_mnist()[:, -1] == digit, :-1] / 255
    random = np.random.default_rng(digit)
    return np.mean([measure(random.choice(images, size, replace=False), series, PAPER) for _ in range(draws)], axis=0)
