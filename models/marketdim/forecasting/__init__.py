"""Forecasts: the outlook for the headline, and the chain that forecasts any series."""
