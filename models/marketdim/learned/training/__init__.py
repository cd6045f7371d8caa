"""Simulated tables of known dimension, and the fitting of the network: `python -m marketdim.learned.training`."""
