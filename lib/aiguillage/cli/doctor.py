import sys

import click

from aiguillage.cli._options import plain, theme_option
from aiguillage.lab.diagnosis import diagnose

_COLOURS = {"ok": "green", "note": "yellow", "fault": "red"}


@click.command()
@theme_option
def command(theme: str) -> None:
    """Check each part, and name the cure for what is wrong. It fetches nothing."""
    faulty = False
    for finding in diagnose(theme):
        click.secho(f"{finding.state:<6}", fg=_COLOURS[finding.state], nl=False)
        click.echo(plain(f"{finding.part}: {finding.detail}"))
        faulty |= finding.state == "fault"
    sys.exit(faulty)
