"""The morning note: one page about all universes, which needs nothing outside itself."""
