"""The commands that keep running."""

import click

port_option = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="The port.")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs an API key.")
@port_option
@click.option("--no-scheduler", is_flag=True, help="Only answer requests; another process updates.")
def serve(host: str, port: int, no_scheduler: bool) -> None:
    """Serve the API and the dashboard, and update every night."""
    from app import service
    from app.settings import load_settings

    service.serve(load_settings(), host, port, scheduled=not no_scheduler)


@click.command()
@port_option
def demo(port: int) -> None:
    """Serve a simulated market, with no network."""
    from app import service
    from app.settings import load_settings

    service.demo(load_settings(), port)


@click.command()
def scheduler() -> None:
    """Update every night, without serving."""
    from app import service
    from app.settings import load_settings

    service.schedule(load_settings())
