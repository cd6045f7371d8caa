"""The sparse autoencoder's network and training. Every module but this one imports torch."""

from importlib.util import find_spec

from marketdim.errors import MarketdimError

FAST_STEPS, PUBLISHED_STEPS = 40, 300


def require_torch() -> None:
    if find_spec("torch") is None:
        raise MarketdimError("The autoencoder needs PyTorch. Install the extra `torch`: marketdim-models[torch].")
