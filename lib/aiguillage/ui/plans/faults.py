"""A plan's faults in the form's words. The library's own speak of YAML keys."""

from aiguillage.ui.language import reword, t


def rewordings() -> dict[str, str]:
    """By a part of the library's message."""
    return {
        "is missing; add it": t("Fill this in."),
        "Add it under 'with'": t("Fill this in."),
        "needs its text, under": t("Write this sentence, in one language at least."),
        "needs either 'from": t("List the words of this choice, or take them from a table's column."),
        "Make it a choice, with": t("A pattern cannot read a slot of this type. Make it a choice."),
        "or 'optional: true'": t("Each pattern must hold every slot, but those that are optional or have a default."),
        "exactly one of 'tool'": t("Write the prompt of this step, or remove the step."),
        "a direct plan never does": t(
            "This calls the model, which the Direct track never does. Choose the Tool track."
        ),
        "in a react plan the model": t("On the ReAct track the model answers. Empty this, or choose another track."),
        "a tool plan needs 'steps'": t("The Tool track needs a step. Add one below, or choose ReAct."),
        "needs an 'answer'": t("The Direct track needs an answer. Write it below, or choose the Tool track."),
        "every answer but the last": t("Each answer but the last needs a condition, and the last takes none."),
        "'equals' needs a 'when'": t("Choose the value to compare first."),
        "takes one reference and nothing else": t("Choose one value here, with no other text."),
        "'may_fail' belongs": t("Choose the list to repeat this step on first."),
    }


def in_the_forms_words(message: str) -> str:
    said = next((ours for part, ours in rewordings().items() if part in message), None) or reword(message)
    return said[:1].upper() + said[1:] if said.partition(" ")[0].isalpha() else said
