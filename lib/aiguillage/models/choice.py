"""A choice among labelled options, with the probability of each: from one token's odds, or else from samples."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from string import ascii_uppercase

from aiguillage.models.habits import Habits
from aiguillage.models.thinking import split_thinking
from aiguillage.runs.events import ModelCalled

Labels = Mapping[str, Sequence[str]]
"""By its label, the other words with which a model may pick each option."""
YES_OR_NO: Labels = {"Yes": ["oui"], "No": ["non"]}
# Under this, the reply was about to be something else than a label, and its odds say little.
_LEAST_ON_LABELS = 0.5
# An option that is not among the likeliest few tokens still has a little.
_UNSEEN_ODDS, _UNSEEN_VOTES = 1e-3, 0.5
_MOST_SAMPLES, _WINNING_LEAD = 8, 4
_SAMPLE_TOKENS = 20


def lettered(options: Sequence[str]) -> tuple[str, Labels]:
    """Gives the options as lines for a prompt, and their labels. A model may say "none" rather than its letter."""
    named = dict(zip(ascii_uppercase[: len(options)], options, strict=True))
    labels = {letter: ["none"] * option.startswith("none ") for letter, option in named.items()}
    return "\n".join(f"{letter}. {option}" for letter, option in named.items()), labels


def choose(ask: Callable[..., ModelCalled], habits: Habits, labels: Labels, opening: str = "") -> dict[str, float]:
    """Gives each label's probability. `ask` sends the prompt with the options of a Request."""
    call = None
    if habits.gives_odds and not habits.thinks:
        call = ask(probabilities=True, max_tokens=1, opening=opening * ("opening" not in habits.refused))
        odds = dict.fromkeys(labels, 0.0)
        for token, chance in call.first_token.items():
            if label := _label_in(token, labels) or _begun_by(token, labels):
                odds[label] += chance
        if sum(odds.values()) >= _LEAST_ON_LABELS:
            return _shares({label: chance or _UNSEEN_ODDS for label, chance in odds.items()})
        habits.gives_odds = bool(call.first_token or call.samples)

    def votes(replies: Sequence[str]) -> Counter[str]:
        return Counter(filter(None, (_label_in(split_thinking(reply)[1], labels) for reply in replies)))

    def is_settled(replies: Sequence[str]) -> bool:
        first, second, *_ = *sorted(votes(replies).values(), reverse=True), 0, 0
        return first - second >= _WINNING_LEAD

    if not (call and call.samples):  # a resumed run is handed whichever call it had made
        schema = {"type": "object", "properties": {"choice": {"enum": list(labels)}}, "required": ["choice"]}
        call = ask(samples=_MOST_SAMPLES, temperature=1.0, settled=is_settled, schema=schema, max_tokens=_SAMPLE_TOKENS)
    counted = votes([sample.text for sample in call.samples])
    return _shares({label: counted[label] + _UNSEEN_VOTES for label in labels})


def _label_in(reply: str, labels: Labels) -> str | None:
    """A letter counts only alone and as a capital, or the article of "A room costs…" would be a vote."""
    words = re.findall(r"[^\W_]+", re.sub(r'^\W*(json\W*)?choice"\s*:', "", reply))
    for label, spellings in labels.items() if words else ():
        if words == [label] or words[0].lower() in (*[label.lower()] * (len(label) > 1), *spellings):
            return label
        if re.match(rf"\W*{re.escape(label)}[.):]", reply):
            return label
    return None


def _begun_by(token: str, labels: Labels) -> str | None:
    """A name, such as a tool's, takes several tokens."""
    return next((label for label in labels if token.strip().islower() and label.startswith(token.strip())), None)


def _shares(weights: dict[str, float]) -> dict[str, float]:
    return {label: weight / sum(weights.values()) for label, weight in weights.items()}
