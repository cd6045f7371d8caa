"""Running jobs on a Dask cluster. It needs the `cluster` extra."""

from importlib.util import find_spec

from marketdim.errors import MarketdimError

if find_spec("distributed") is None:
    raise MarketdimError("A cluster needs Dask: install marketdim with its `cluster` extra.")
