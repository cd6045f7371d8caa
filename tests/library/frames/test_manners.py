"""The library leaves the caller's process as it was. Most of these need a new interpreter."""

import os
import subprocess
import sys
from pathlib import Path

import marketdim
from tests.markets import made_up_prices

START = """
import sys
import pandas as pd
import marketdim
prices = pd.read_pickle("prices.pickle")
returns = prices.pct_change().dropna()
"""


def python(code):
    made_up_prices(days=100).to_pickle("prices.pickle")
    environment = os.environ | {"PYTHONPATH": str(Path(marketdim.__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_loads_nothing_heavy():
    code = "import sys, marketdim; print(*sys.modules); marketdim.rolling; print(*sys.modules)"
    at_first, with_rolling = (set(line.split()) for line in python(code).stdout.splitlines())
    assert "numpy" not in at_first and "pandas" in with_rolling
    assert not with_rolling & {"torch", "sklearn", "scipy", "joblib", "tqdm", "holidays", "app", "workers"}


def test_no_process_or_thread_is_started_and_no_setting_changed():
    code = """
import logging, os, random, threading
import numpy as np, psutil, sklearn.manifold, threadpoolctl, torch

def settings():
    return (
        {each["filepath"]: each["num_threads"] for each in threadpoolctl.threadpool_info()},
        random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2], np.geterr(),
        torch.get_rng_state().tolist(), torch.is_grad_enabled(), logging.root.handlers[:], logging.root.level,
        threading.active_count(), psutil.Process().children(), os.times().children_user,
    )

before = settings()
marketdim.rolling(prices)
marketdim.rolling(prices[:62], "autoencoder_share")
marketdim.explain(prices)
marketdim.estimate(returns)
marketdim.forecast(prices["S000"])
for method in ("isomap", "cda", "kohonen"):
    marketdim.project(returns, method, 2)
after = settings()
assert [index for index in range(len(before)) if before[index] != after[index]] == []
print(torch.get_num_threads())
"""
    assert python(START + code).stdout == python("import torch; print(torch.get_num_threads())").stdout


def test_processes_give_the_same_values():
    code = """
import psutil
assert marketdim.rolling(prices, n_jobs=2).equals(marketdim.rolling(prices))
print(len(psutil.Process().children()))
"""
    assert int(python(START + code).stdout) >= 2


def test_without_torch_only_the_autoencoder_is_missing():
    code = """
import importlib.machinery as machinery
find = machinery.PathFinder.find_spec
machinery.PathFinder.find_spec = lambda name, *others: None if name == "torch" else find(name, *others)

assert len(marketdim.rolling(prices)) == 40 and marketdim.estimate(returns)["twonn"] > 0
assert marketdim.explain(prices).dimension and len(marketdim.project(returns, "cda", 2))
assert len(marketdim.forecast(prices["S000"]))
for call in (
    lambda: marketdim.rolling(prices, "autoencoder_share"),
    lambda: marketdim.estimate(returns, "autoencoder_share"),
    lambda: marketdim.project(returns, "autoencoder", 2),
    lambda: marketdim.estimators.Autoencoder().fit(returns),
):
    try:
        call()
    except marketdim.MarketdimError as error:
        print(error)
"""
    assert python(START + code).stdout.count("marketdim-models[torch]") == 4


def test_a_bar_is_shown_only_on_request(capsys):
    prices = made_up_prices(days=100)
    for progress in (False, True):
        marketdim.rolling(prices, "pca_variance", progress=progress)
        assert ("40/40" in (shown := capsys.readouterr().err)) == progress == bool(shown)
        marketdim.forecast(prices["S000"], progress=progress)
        assert ("fit" in (shown := capsys.readouterr().err)) == progress == bool(shown)
