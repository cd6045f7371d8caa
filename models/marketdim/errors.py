class MarketdimError(ValueError):
    """A failure whose message names the cause for the user, who sees it without a traceback."""
