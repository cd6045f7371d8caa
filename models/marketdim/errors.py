class MarketdimError(Exception):
    """A failure whose message names the cause for the user, who sees it without a traceback."""
