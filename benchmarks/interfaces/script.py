"""The peer: what an analyst would script with pandas, scikit-learn, scikit-dimension and torch.nn.

    python -m benchmarks.interfaces.script PRICES MEMBERS DATABASE EVERY

It does every EVERY-th date on one process for each core, and prints the seconds that the dates took.
"""

import multiprocessing
import os
import sqlite3
import sys
import time

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

from benchmarks.estimators import PEERS
from tests.reference.plain import full_network_spectrum, pandas_screen


def counts(name, spectrum):
    share, variance = spectrum / spectrum.sum(), spectrum**2 / (spectrum**2).sum()
    return {
        f"{name}_share": (share >= 0.01).sum(),
        f"{name}_cumulative": (share.cumsum() < 0.9).sum() + 1,
        f"{name}_variance": (variance.cumsum() < 0.9).sum() + 1,
    }


def one_date(day):
    listed = members[(members["start_date"] <= day) & ~(members["end_date"] <= day)]["ticker"]
    table = pandas_screen(returns.loc[:day].tail(60).reindex(columns=listed.unique())).to_numpy()
    return (
        {"date": day}
        | counts("pca", PCA().fit(table).singular_values_)
        | counts("isomap", PEERS["isomap"](table))
        | counts("autoencoder", full_network_spectrum(table))
        | {name: float(PEERS[name](table).dimension_) for name in ("twonn", "mle", "correlation_dimension")}
        | {"local_pca": PEERS["local_pca"](table).dimension_pw_.mean()}
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpool_limits(1)
    returns = np.log(pd.read_parquet(sys.argv[1]).astype(float)).diff()
    members = pd.read_csv(sys.argv[2], parse_dates=["start_date", "end_date"], keep_default_na=False, na_values=[""])
    days = returns.loc["2008":].index
    one_date(days[0])  # what is loaded or compiled on first use belongs to the start, not to every sampled date
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        started = time.perf_counter()
        rows = pool.map(one_date, days[:: int(sys.argv[4])], chunksize=1)
        seconds = time.perf_counter() - started
    pd.DataFrame(rows).to_sql("series", sqlite3.connect(sys.argv[3]))
    print(seconds, len(rows), len(days))
