"""Tables as points: their principal axes, distances and neighbours."""
