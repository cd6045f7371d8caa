"""The command line. Commands import what they need when they run, so that `--help` stays quick."""

from importlib import import_module

import click

from app.logs import start_logging
from marketdim.errors import MarketdimError
from marketdim.wording import AS_FLAGS

# command -> the module of this package that defines it, and its line in `--help`, which so needs no NumPy
COMMANDS = {
    "serve": ("service", "Serve the API and the dashboard, and update every night."),
    "demo": ("service", "Serve a simulated market, with no network."),
    "scheduler": ("service", "Update every night, without serving."),
    "update": ("updates", "Fetch and compute whatever is missing or out of date."),
    "import": ("updates", "Store your own price files, then compute."),
    "universe": ("universes", "Manage universes."),
    "export": ("stored", "Write stored series as a table."),
    "positions": ("stored", "Write each position's weight, share of the risk and cluster."),
    "status": ("stored", "Show how fresh each universe is, and its last runs."),
    "verify": ("stored", "Recompute a stored date from its own inputs, and compare."),
    "changes": ("changes", "List the changes to inputs as CSV, newest first."),
    "undo": ("changes", "Take a change back, as a new change, then compute."),
    "override": ("changes", "Settle one return, whatever the screen thinks, then compute."),
    "backup": ("stored", "Copy the SQLite database, even while it is in use."),
    "alert": ("alerts", "Manage your own alerts."),
    "report": ("report", "Write the morning note for all universes, as one HTML page."),
    "rolling": ("rolling", "Compute the series for each date of your own price files, with no database."),
    "estimate": ("estimate", "Estimate the dimension of a table whose rows are points."),
    "project": ("project", "Map a table's rows to a few coordinates."),
    "forecast": ("forecast", "Forecast a time series, and score the forecasts."),
    "worker": ("cluster", "Compute for the Dask scheduler at ADDRESS."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        members = vars(import_module(f"app.cli.{COMMANDS[name][0]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        outside = AS_FLAGS.set(True)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (MarketdimError, OSError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            AS_FLAGS.reset(outside)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="marketdim")
def main() -> None:
    """The dimension of stock returns for every trading day. Low means stress: stocks are moving as one."""
    start_logging()
