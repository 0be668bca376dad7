"""A plan's faults in the form's words. The library's own speak of YAML keys."""

from aiguillage.messages import ids_in
from aiguillage.ui.language import t, translate


def rewordings() -> dict[str, str]:
    """By the id of the library's message."""
    return {
        "'{where}' is missing; add it.": t("Fill this in."),
        "{callee} needs '{name}'. Add it under 'with'.": t("Fill this in."),
        "this needs its text, under 'fr' or 'en'.": t("Write this sentence, in one language at least."),
        "the choice '{name}' needs either 'from: table.column' or 'values: [...]'.": t(
            "List the words of this choice, or take them from a table's column."
        ),
        "a pattern cannot read '{list_name}'. Make it a choice, with 'values: {word: value}'.": t(
            "A pattern cannot read a slot of this type. Make it a choice."
        ),
        "this pattern does not read {{unread}}. Add it, or give that slot a default or 'optional: true'.": t(
            "Each pattern must hold every slot, but those that are optional or have a default."
        ),
        "step '{id}' needs exactly one of 'tool', 'plan' and 'prompt'.": t(
            "Write the prompt of this step, or remove the step."
        ),
        "'{name}' calls the model, which a direct plan never does. Use 'kind: tool'.": t(
            "This calls the model, which the Direct track never does. Choose the Tool track."
        ),
        "step '{id}' calls the model, which a direct plan never does. Use 'kind: tool'.": t(
            "This calls the model, which the Direct track never does. Choose the Tool track."
        ),
        "in a react plan the model words the answer. Use 'prompt', or 'kind: tool'.": t(
            "On the ReAct track the model answers. Empty this, or choose another track."
        ),
        "a tool plan needs 'steps'. Add them, or use 'kind: react'.": t(
            "The Tool track needs a step. Add one below, or choose ReAct."
        ),
        "a direct plan needs an 'answer'. Add one, or use 'kind: tool' to let the model word it.": t(
            "The Direct track needs an answer. Write it below, or choose the Tool track."
        ),
        "every answer but the last needs a 'when' or 'unless', and the last takes none.": t(
            "Each answer but the last needs a condition, and the last takes none."
        ),
        "'equals' needs a 'when' that says what to compare.": t("Choose the value to compare first."),
        "'{at}' takes one reference and nothing else, as in \"{step.key}\".": t(
            "Choose one value here, with no other text."
        ),
        "'may_fail' belongs to a step that has a 'for_each'. Use 'on_error' instead.": t(
            "Choose the list to repeat this step on first."
        ),
    }


def in_the_forms_words(message: str) -> str:
    ours = rewordings()
    said = next((ours[its_id] for its_id in ids_in(message) if its_id in ours), None) or translate(message)
    return said[:1].upper() + said[1:] if said.partition(" ")[0].isalpha() else said
