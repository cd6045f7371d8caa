"""Fitting the network to examples, in torch."""

import math
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from marketdim.arrays import Floats
from marketdim.learned.features import Features
from marketdim.learned.network import EDGES, logits, trunk_inputs
from marketdim.learned.training.examples import Examples

_TRUNK, _JUDGE, _VERDICT = 192, 32, 16
_INNER = ("first", "second", "second_out", "third", "third_out", "evidence", "context", "judge")
_BATCH, _RATE, _DECAY, _DROPOUT = 256, 8e-3, 0.15, 0.15
_NEARNESS = 3  # the weight of being near, beside that of being exact
_BLUR = 0.15  # of the trunk's inputs, in standard deviations, so that it leans on no fine detail of the simulations


def fit(examples: Examples, epochs: int, seed: int) -> dict[str, Floats]:
    torch.manual_seed(seed)
    features: Any = Features._make(map(torch.from_numpy, examples.features))
    classes = torch.from_numpy(EDGES.searchsorted(examples.dimensions) - 1)
    inputs = trunk_inputs(features, torch)
    fixed = {"mean": inputs.mean(dim=0), "deviation": inputs.std(dim=0) + 0.05}
    weights = _initial(inputs.shape[1], features.by_candidate.shape[2])
    size = min(_BATCH, len(classes))
    steps = len(classes) // size
    dropout = torch.nn.Dropout(_DROPOUT)
    inner = [weights[name] for name in _INNER]
    others = [each for name, each in weights.items() if name not in _INNER]
    optimisers = [
        torch.optim.Muon(inner, _RATE, weight_decay=_DECAY, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, _RATE, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 50, 1 - step / (epochs * steps)))
        for each in optimisers
    ]
    for _ in (progress := tqdm(range(epochs), unit="epoch")):
        total = 0.0
        for chosen in torch.randperm(len(classes))[: steps * size].view(steps, size):
            batch = Features(*(each[chosen].float() for each in features))
            blurred = fixed["mean"] + _BLUR * fixed["deviation"] * torch.randn(size, inputs.shape[1])
            loss = _loss(logits(weights | fixed | {"mean": blurred}, batch, torch, dropout), classes[chosen])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1, foreach=True)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            total += loss.item()
        progress.set_postfix(loss=total / steps)
    return {name: each.detach().numpy() for name, each in (weights | fixed).items()}


def _initial(inputs: int, channels: int) -> dict[str, Any]:
    layers = {  # inputs, outputs, and a gain
        "first": (inputs, _TRUNK, 1),
        "second": (_TRUNK, _TRUNK, 1.4),
        "second_out": (_TRUNK, _TRUNK, 0.5),
        "third": (_TRUNK, _TRUNK, 1.4),
        "third_out": (_TRUNK, _TRUNK, 0.5),
        "bell": (_TRUNK, 2, 0.1),
        "classes": (_TRUNK, len(EDGES) - 1, 0.1),
        "context": (_TRUNK, _JUDGE, 0.5),
        "judge": (_JUDGE, _VERDICT, 1.4),
        "verdict": (_TRUNK, _VERDICT, 0.2),
    }
    weights = {"evidence": torch.randn(channels + 2, _JUDGE) / math.sqrt(channels)}
    for name, (fan_in, fan_out, gain) in layers.items():
        weights[name] = gain * torch.randn(fan_in, fan_out) / math.sqrt(fan_in)
        weights[f"{name}_bias"] = torch.zeros(fan_out)
    return {name: each.requires_grad_() for name, each in weights.items()}


def _loss(scores: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, plus the ranked probability score in the logarithm of the dimension. Both reward honest odds."""
    below = scores.softmax(dim=1).cumsum(dim=1)
    misses = (below - (torch.arange(scores.shape[1]) >= classes[:, None]).float()).square()
    widths = torch.from_numpy(np.diff(np.log(EDGES + 0.5)))
    return torch.nn.functional.cross_entropy(scores, classes) + _NEARNESS * (misses @ widths).mean()
