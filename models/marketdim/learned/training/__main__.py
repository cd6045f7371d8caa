"""Simulates tables of known dimension, and trains the learned estimator's network on them, on one core."""

import argparse

import numpy as np
import torch
from joblib import Memory
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from marketdim.learned.training.examples import Examples, gathered, lot
from marketdim.learned.training.fitting import fit

LOTS, EPOCHS = 3600, 10
TEMPERATURE = 1.0  # flattens the odds, as real tables are less familiar than the simulated ones
_PART = 500  # lots that are kept in one file


def simulated(seed: int, numbers: range) -> Examples:
    return gathered(lot(seed, number) for number in numbers)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m marketdim.learned.training", description=__doc__)
    parser.add_argument("output", help="the .npz file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lots", type=int, default=LOTS, help="of about ten tables each (default: %(default)s)")
    parser.add_argument("--epochs", type=int, default=EPOCHS, help="(default: %(default)s)")
    parser.add_argument("--keep", help="a folder that keeps the simulations; empty it when their code changes")
    options = parser.parse_args(arguments)
    simulate, numbers = Memory(options.keep, verbose=0).cache(simulated), range(options.lots)
    with threadpool_limits(1):
        starts = tqdm(numbers[::_PART], unit="part")
        examples = gathered(simulate(options.seed, numbers[start : start + _PART]) for start in starts)
        weights = fit(examples, options.epochs, options.seed) | {"temperature": np.array(TEMPERATURE)}
    compact = {name: each.astype(np.float16 if each.ndim == 2 else np.float32) for name, each in weights.items()}
    np.savez_compressed(options.output, allow_pickle=False, **compact)
    print(f"Trained on {len(examples.dimensions):,} tables.")


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # tiny probabilities are slow to compute with
    main()
