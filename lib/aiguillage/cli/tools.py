import json

import click

from aiguillage.cli._console import echo_json
from aiguillage.cli._options import json_option, parse_arguments, plain, theme_option
from aiguillage.engine import ChatEngine


@click.command()
@click.argument("name", required=False)
@click.argument("arguments", default="{}")
@theme_option
@json_option
def command(name: str | None, arguments: str, theme: str, as_json: bool) -> None:
    """List a theme's tools, or call the tool NAME with ARGUMENTS in JSON."""
    engine = ChatEngine(theme)
    if name:
        echo_json(json.dumps(engine.call_tool(name, **parse_arguments(arguments)), ensure_ascii=False, indent=2))
        return
    toolbox = engine.toolbox
    if as_json:
        shown = ("name", "description", "parameters", "origin", "approval", "enabled", "acts", "leaves_machine")
        listing = [{key: getattr(tool, key) for key in shown} for tool in toolbox.all()]
        echo_json(json.dumps(listing, ensure_ascii=False, indent=2))
    else:
        for tool in toolbox.all():
            marks = [tool.origin, tool.approval if tool.enabled else "off"]
            if tool.leaves_machine:
                marks.append("leaves the machine")
            click.echo(plain(f"{tool.signature()}  [{', '.join(marks)}]\n    {tool.description}"))
    for problem in toolbox.problems():
        click.secho(plain(problem), fg="yellow", err=True)
