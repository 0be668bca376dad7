import time
from typing import TYPE_CHECKING

import click

from aiguillage.cli._options import aside, plain, theme_option
from aiguillage.theme import load_theme
from aiguillage.theme.publications import Publications

if TYPE_CHECKING:
    from aiguillage.lab.release import Release


@click.command()
@theme_option
@click.option("--note", default="", help="What this version changes.")
@click.option("--yes", is_flag=True, help="Do not ask. It still stops if a case that was right is now wrong.")
@click.option("--no-cases", is_flag=True, help="Do not run the cases.")
@click.option("--list", "listing", is_flag=True, help="Show the versions, and publish nothing.")
@click.option("--rollback", is_flag=True, help="Go back to the version before, or to --to.")
@click.option("--to", "number", type=int, help="With --rollback, a version's number.")
def command(
    theme: str, note: str, yes: bool, no_cases: bool, listing: bool, rollback: bool, number: int | None
) -> None:
    """Give `serve` the prompts, plans and settings as they are now, after showing how the cases change."""
    publications = Publications(load_theme(theme))
    if listing:
        _list(publications)
    elif rollback:
        click.echo(f"Version {publications.roll_back(number).number} is served. Your draft is unchanged.")
    elif number is not None:
        raise click.UsageError("--to goes with --rollback.")
    else:
        _publish(publications, note, yes=yes, with_cases=not no_cases)


def _list(publications: Publications) -> None:
    for one in publications.all():
        served = "served" * (one == publications.current())
        click.echo(
            plain(f"{one.number}\t{time.strftime('%Y-%m-%d %H:%M', time.localtime(one.at))}\t{served}\t{one.note}")
        )
    if not publications.all():
        click.echo("Nothing is published yet.")


def _publish(publications: Publications, note: str, *, yes: bool, with_cases: bool) -> None:
    from aiguillage.lab.release import prepare_release

    release = prepare_release(publications.theme)
    if release.published and not release.files:
        click.echo("The draft is the same as what is published.")
        return
    click.echo(plain(f"Changed: {', '.join(release.files)}" if release.files else "This is the first version."))
    if with_cases:
        release = release.with_cases(lambda done, total: aside(f"{done} of {total} answers"))
        _show_cases(release)
    if not yes:
        click.confirm("Publish?", abort=True)
    elif any(case.verdict == "broken" for case in release.cases):
        raise click.ClickException("Nothing is published, since cases broke. Leave out --yes to decide yourself.")
    click.echo(f"Version {release.publish(note).number} is served from the next question.")


def _show_cases(release: "Release") -> None:
    if not release.cases:
        click.echo("The theme has no case to check it with.")
        return
    before = f" ({release.right_before} before)" if release.published else ""
    click.echo(f"{release.right_after} of {len(release.cases)} cases are right{before}.")
    for case in release.changes:
        click.echo(plain(f"{case.verdict}: {case.after.case.question}"))
        for label, result in (("before", case.before), ("now", case.after)):
            assert result is not None
            click.echo(plain(f"  {label} ({result.outcome.track}): {' '.join(result.outcome.response.text.split())}"))
