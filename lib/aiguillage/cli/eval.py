"""`aiguillage eval`: run a theme's cases, compare variants, tune a prompt."""

import sys
from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any, get_args

import click

from aiguillage.cli._console import echo_json
from aiguillage.cli._options import aside, json_option, plain, theme_option
from aiguillage.errors import did_you_mean
from aiguillage.lab.case_files import read_cases
from aiguillage.lab.cases import Case, LabError, theme_cases
from aiguillage.lab.experiment import Experiment
from aiguillage.lab.exports import accuracy_against_cost, results_as_csv
from aiguillage.lab.publish import publish
from aiguillage.lab.report import Report, Result, build_report
from aiguillage.lab.report_text import report_as_text, tuning_as_text
from aiguillage.lab.trial import Outcome, Variant, every_variant
from aiguillage.lab.tuning import CURRENT, tune_prompt
from aiguillage.language.text import shorten
from aiguillage.runs.events import Strategy
from aiguillage.system.files import read_text, write_atomically
from aiguillage.theme import Theme, load_theme
from aiguillage.theme.prompts import Prompts

LATEST = "latest"
_FILE = click.Path(dir_okay=False, path_type=Path)


def _optional_id(name: str, explanation: str) -> Any:
    return click.option(name, metavar="[ID]", is_flag=False, flag_value=LATEST, help=explanation)


@click.command("eval")
@theme_option
@click.option("--cases", "cases_file", type=_FILE, help="A YAML, CSV or XLSX file, in place of the theme's cases.yaml.")
@click.option("--category", "categories", multiple=True, help="Only this category. Repeatable.")
@click.option("--strategy", "strategies", multiple=True, type=click.Choice(get_args(Strategy)), help="Repeatable.")
@click.option("--model", "models", multiple=True, help="Repeatable.")
@click.option("--prompt", "prompts", multiple=True, metavar="NAME=FILE|NAME@VERSION", help="Also try this. Repeatable.")
@click.option("--threshold", type=click.FloatRange(0, 100), help="Exit with 1 if a variant is under it: 0.7, or 70.")
@_optional_id("--resume", "Go on with a stopped experiment, by default the latest.")
@_optional_id("--rescore", "Score an experiment's saved answers against today's cases, with no model.")
@click.option("--list", "listing", is_flag=True, help="List the experiments.")
@click.option("--csv", "csv_file", type=_FILE, help="Write every result to this file.")
@click.option("--chart", "chart_file", type=_FILE, help="Write accuracy against cost to this HTML file.")
@click.option("--publish", "to_phoenix", is_flag=True, help="Copy it to Phoenix, as a dataset and experiments.")
@click.option("--tune", metavar="NAME", help="Tune this prompt. After a stop, the same command resumes.")
@click.option(
    "--reflect/--no-reflect", default=None, help="Have a model write versions. By default, if no other is given."
)
@click.option("--reflection-model", help="A stronger model to write them.")
@click.option("--budget", type=click.IntRange(1), default=100, show_default=True, help="Model calls for --tune.")
@click.option("--accept", is_flag=True, help="Save the winner of --tune as a new version.")
@json_option
def command(theme: str, resume: str | None, rescore: str | None, listing: bool, **options: Any) -> None:
    """Run a theme's cases, and report what was right and what it cost."""
    if sum(map(bool, (resume, rescore, listing, options["tune"]))) > 1:
        raise click.UsageError("Give only one of --resume, --rescore, --list and --tune.")
    if (resume or rescore) and any(options[name] for name in ("categories", "strategies", "models", "prompts")):
        raise click.UsageError("An experiment keeps its cases and variants. To change them, start a new one.")
    chosen = load_theme(theme)
    if listing:
        return _list(chosen)
    cases = [] if resume else _cases(chosen, options["cases_file"], options["categories"])
    prompts = {given: _prompt(chosen, given) for given in options["prompts"]}
    if options["tune"]:
        return _tune(chosen, cases, prompts, options)
    if wanted := resume or rescore:
        experiment = Experiment.load(chosen, None if wanted == LATEST else wanted)
    else:
        variants = every_variant(options["strategies"], options["models"], [{}, *prompts.values()], ["", *prompts])
        experiment = Experiment.create(chosen, cases, variants)
    if not rescore:
        _run(experiment)
    return _conclude(chosen, build_report(experiment, cases if rescore else ()), options)


def _cases(theme: Theme, file: Path | None, categories: Sequence[str]) -> list[Case]:
    cases = read_cases(file) if file else theme_cases(theme)
    known = {case.category for case in cases}
    for unknown in set(categories) - known:
        raise LabError(f"No case has the category '{unknown}'. {did_you_mean(unknown, known)}")
    return [case for case in cases if not categories or case.category in categories]


def _prompt(theme: Theme, given: str) -> dict[str, str]:
    name, _, file = given.partition("=")
    if file:
        try:
            return {name: read_text(Path(file).expanduser())}
        except OSError as error:
            raise LabError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    name, _, number = given.partition("@")
    saved = {str(version.number): version.text for version in theme.versions(Prompts(theme).file(name))}
    if number not in saved:
        raise LabError(f"'{given}' names no saved version. Write {name}=FILE, or one of: {', '.join(saved) or 'none'}.")
    return {name: saved[number]}


def _list(theme: Theme) -> None:
    for experiment in Experiment.all(theme):
        progress, labels = experiment.progress(), ", ".join(variant.label for variant in experiment.design.variants)
        click.echo(plain(f"{experiment.id}  {progress.state}  {progress.done}/{progress.total}  {labels}"))


def _run(experiment: Experiment) -> None:
    total, done = experiment.progress().total, 0

    def show(variant: Variant, case: Case, outcome: Outcome) -> None:
        nonlocal done
        done += 1
        verdict = Result.of(variant, case, outcome).verdict.replace("wrong", "WRONG")
        verdict = "NOT ASKED" if outcome.unasked else verdict
        aside(f"{done}/{total} {verdict} [{variant.label}] {shorten(' '.join(case.question.split()), 70)}")

    try:
        experiment.run(show)
    except KeyboardInterrupt:
        aside(f"Stopped. To go on, run the command with the same --theme and: --resume {experiment.id}")
        sys.exit(130)


def _conclude(theme: Theme, report: Report, options: dict[str, Any]) -> None:
    if options["as_json"]:
        echo_json(report.model_dump_json(indent=2))
    else:
        click.echo(plain(report_as_text(report)))
    if options["csv_file"]:  # Excel reads UTF-8 only after a byte order mark
        write_atomically(options["csv_file"], results_as_csv(report).encode("utf-8-sig"))
    if options["chart_file"]:
        write_atomically(options["chart_file"], accuracy_against_cost(report).to_html())
    if options["to_phoenix"]:
        aside(f"Published: {publish(report, theme.home)}")
    if not report.complete:
        raise LabError(f"The experiment is not complete. Go on with: --resume {report.experiment}")
    threshold = options["threshold"] or 0
    share = threshold / 100 if threshold > 1 else threshold
    if failing := [f"{total.variant} ({total.correct}/{total.n})" for total in report.totals if total.accuracy < share]:
        raise LabError(f"Under the threshold of {share * 100:g} %: {', '.join(failing)}.")


def _tune(theme: Theme, cases: list[Case], prompts: dict[str, dict[str, str]], options: dict[str, Any]) -> None:
    name, budget = options["tune"], options["budget"]
    if len(options["strategies"]) > 1 or len(options["models"]) > 1 or any(name not in one for one in prompts.values()):
        raise click.UsageError(f"--tune takes one strategy, one model, and texts of {name} only.")
    tuning = tune_prompt(
        theme,
        name,
        cases,
        budget=budget,
        candidates={given: texts[name] for given, texts in prompts.items()},
        reflect=options["reflect"],
        reflection_model=options["reflection_model"],
        strategy=next(iter(options["strategies"]), None),
        model=next(iter(options["models"]), None),
        report=lambda spent: aside(f"{spent}/{budget} model calls"),
    )
    if options["as_json"]:
        echo_json(tuning.model_dump_json(indent=2))
    else:
        click.echo(plain(tuning_as_text(tuning)))
    if tuning.winner is None:
        return
    old, new = (tuning.texts[one].splitlines() for one in (CURRENT, tuning.winner))
    aside("\n".join(["", *unified_diff(old, new, "in use", tuning.winner, lineterm="", n=len(old))]))
    if options["accept"] or (sys.stdin.isatty() and click.confirm("Save this as the new version?", err=True)):
        tuning.accept(theme)
        aside(f"Saved as a new version of {name}.")
    else:
        aside("Not saved. --accept saves the winner; --json gives its text.")
