"""The command line. Commands import what they need when they run, so that `--help` stays quick."""

from importlib import import_module

import click

from app.logs import start_logging
from marketdim.errors import MarketdimError
from marketdim.wording import AS_FLAGS

# command -> the module of this package that defines it, as a function of the same name
COMMANDS = {
    "serve": "service",
    "demo": "service",
    "scheduler": "service",
    "update": "updates",
    "import": "updates",
    "universe": "universes",
    "export": "stored",
    "positions": "stored",
    "status": "stored",
    "verify": "stored",
    "changes": "changes",
    "undo": "changes",
    "override": "changes",
    "backup": "stored",
    "alert": "alerts",
    "report": "report",
    "rolling": "rolling",
    "estimate": "estimate",
    "project": "project",
    "forecast": "forecast",
    "worker": "cluster",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        members = vars(import_module(f"app.cli.{COMMANDS[name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == name)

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
