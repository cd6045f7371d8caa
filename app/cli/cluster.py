"""The command that lends a machine to a cluster."""

import click


@click.command()
@click.argument("address")
@click.option("--host", help="This machine's name or address.  [default: the one that reaches the scheduler]")
def worker(address: str, host: str | None) -> None:
    """Compute for the Dask scheduler at ADDRESS.

    Starts MARKETDIM_WORKERS processes, or one for each GPU. Beyond loopback it needs the MARKETDIM_TLS_… files.
    """
    from app.settings import load_settings
    from workers.cluster.node import serve

    serve(address, host, load_settings().compute)
