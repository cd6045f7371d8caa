"""The method as an analyst would script it, one window at a time: the peers of the benchmarks, and test oracles."""

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap

from marketdim.arrays import Floats
from marketdim.network import FAST_STEPS, fast, published
from marketdim.network.objective import CODE_UNITS


def pandas_screen(window: pd.DataFrame) -> pd.DataFrame:
    """The screen for 50 members or more."""
    window = window.loc[:, (window.isna().mean() <= 0.1) & ((window == 0).mean() < 0.5)]
    spread = window.std()
    window = window.loc[:, spread <= 5 * max(spread.median(), 0.01)]
    return (window - window.mean()).fillna(0)


def sklearn_spectrum(window: pd.DataFrame) -> Floats:
    return PCA().fit(pandas_screen(window).to_numpy()).singular_values_


def full_network_spectrum(table: Floats, device: str = "cpu") -> Floats:
    """The default preset on the whole network in `torch.nn`, for a centred table (days, stocks) of full rank."""
    rows = torch.tensor(table * np.sqrt(len(table)) / np.linalg.norm(table), dtype=torch.float32, device=device)
    units = min(len(rows) - 1, rows.shape[1], CODE_UNITS)
    axes = torch.linalg.svd(rows.T, full_matrices=False).U.T[:units]
    same = torch.eye(units, device=device)
    split, merge = torch.cat([axes, -axes]), torch.cat([same, -same], dim=1)
    network = published.network(rows.shape[1]).to(device)
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear)]
    with torch.no_grad():
        for layer, start in zip(layers, (split, merge, same, same, merge.T, split.T), strict=True):
            layer.bias.zero_()
            layer.weight.zero_()[: start.shape[0], : start.shape[1]] = start
    optimizer = torch.optim.SGD(network.parameters(), lr=fast.RATE, momentum=fast.MOMENTUM)
    return published.fit(network, optimizer, rows, fast.SPARSITY, FAST_STEPS).cpu().numpy()


def sklearn_isomap(points: Floats, neighbours: int = 10) -> Floats:
    """The spectrum from scikit-learn's geodesics. Asked for every component, it refuses the negative eigenvalues."""
    squared = Isomap(n_neighbors=neighbours, n_components=1).fit(points).dist_matrix_ ** 2
    centred = squared - squared.mean(axis=0)
    eigenvalues = np.linalg.eigvalsh((centred.mean(axis=1, keepdims=True) - centred) / 2)[::-1]
    return np.sqrt(eigenvalues[eigenvalues > 1e-12 * eigenvalues[0]])
