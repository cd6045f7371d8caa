"""Simulates tables of known dimension, and trains the learned estimator's network on them, on one core."""

import argparse

import numpy as np
import torch
from joblib import Memory
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from marketdim.learned.training.examples import gathered, simulated, simulated_markets
from marketdim.learned.training.fitting import fit

LOTS, EPOCHS = 11_000, 22
_LOTS_PER_MARKET_LOT = 8
_PART = 500  # lots that are kept in one file


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m marketdim.learned.training", description=__doc__)
    parser.add_argument("output", help="the .npz file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lots", type=int, default=LOTS, help="of about ten tables each (default: %(default)s)")
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="(default: %(default)s)")
    parser.add_argument("--keep", help="a folder that keeps the simulations; empty it when their code changes")
    options = parser.parse_args(arguments)
    kept = Memory(options.keep, verbose=0).cache
    parts = [
        (kept(simulate), range(lots)[start : start + _PART])
        for simulate, lots in ((simulated, options.lots), (simulated_markets, options.lots // _LOTS_PER_MARKET_LOT))
        for start in range(0, lots, _PART)
    ]
    with threadpool_limits(1):
        examples = gathered(simulate(options.seed, numbers) for simulate, numbers in tqdm(parts, unit="part"))
        weights = fit(examples, options.epochs, options.seed)
    compact = {name: each.astype(np.float16 if each.ndim == 2 else np.float32) for name, each in weights.items()}
    np.savez_compressed(options.output, allow_pickle=False, **compact)
    print(f"Trained on {len(examples.dimensions):,} tables.")


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # tiny probabilities are slow to compute with
    main()
