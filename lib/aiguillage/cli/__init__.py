"""The `aiguillage` command. Each subcommand is a module here, loaded only when it is used."""

import gc
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from aiguillage.cli._console import forgive_the_console
from aiguillage.errors import AiguillageError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{__name__}.{cmd_name}")
        gc.freeze()  # before any theme's code runs: a frozen object is not finalised, so its files are not flushed
        return module.command

    def main(self, *args: Any, **options: Any) -> Any:
        # Collecting garbage among the imports, and again at exit, is a quarter of a direct answer's wait.
        gc.set_threshold(50_000)
        # Jupyter installs it, and jsonschema then spends a second building a grammar for a format that we never check.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        forgive_the_console()
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AiguillageError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--port", type=click.IntRange(1, 65535), default=8501, help="If it is busy, another is used.")
@click.option("--theme", help="Open the workbench on this theme: a name or a folder.")
@click.option("--no-browser", is_flag=True, help="Do not open the workbench in a browser.")
@click.version_option(package_name="aiguillage")
@click.pass_context
def main(ctx: click.Context, port: int, theme: str | None, no_browser: bool) -> None:
    """A local assistant that sends each question down the cheapest track. With no command, opens the workbench."""
    # jsonschema loads this extra of Jupyter's if it is there, which takes seconds, for a check that nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if ctx.invoked_subcommand is None:
        from aiguillage.cli._workbench import open_workbench

        open_workbench(port, theme, browser=not no_browser)
    elif theme:
        raise click.UsageError(f"--theme goes after the command: aiguillage {ctx.invoked_subcommand} --theme …")
