import sys

import click

from aiguillage.cli._options import show_finding, theme_option
from aiguillage.lab.diagnosis import diagnose


@click.command()
@theme_option
def command(theme: str) -> None:
    """Check each part, and name the cure for what is wrong. It fetches nothing."""
    faulty = False
    for finding in diagnose(theme):
        show_finding(finding)
        faulty |= finding.state == "fault"
    sys.exit(faulty)
