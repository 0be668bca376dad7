"""Stage 5, off by default since it costs a call: the model picks among the nearest plans."""

from aiguillage.assistant import Assistant
from aiguillage.errors import ModelError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.plans.format import Plan
from aiguillage.routing.resemblance import Resemblance
from aiguillage.runs.context import RunContext
from aiguillage.theme.prompts import Prompts

_NONE = "none"
_MOST_CHARACTERS = 1000


def ask_model(context: RunContext, assistant: Assistant, question: str, plans: list[Plan]) -> Resemblance:
    """Anything but the exact name of one of these plans is an abstention."""
    by_name = {plan.name: plan for plan in plans}
    listing = "\n".join(f"- {plan.name}: {plan.description}" for plan in plans)
    prompts = assistant.prompts or Prompts(assistant.theme)
    prompt = prompts.render("route_choice", plans=listing, question=shorten(question, _MOST_CHARACTERS))
    schema = {"type": "object", "properties": {"plan": {"enum": [*by_name, _NONE]}}, "required": ["plan"]}
    try:
        name = assistant.fill(context, prompt, schema, purpose="route")["plan"]
    except ModelError as error:
        return Resemblance(stage="model", reason=msg("The model chose no plan: {error}", error=error))
    if name not in by_name:
        return Resemblance(stage="model", reason=msg("The model chose none of {names}.", names=", ".join(by_name)))
    return Resemblance(
        by_name[name], "model", msg("The model chose {name} among {names}.", name=name, names=", ".join(by_name))
    )
