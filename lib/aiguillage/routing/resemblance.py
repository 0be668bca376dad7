"""Stage 3: the plan that a question resembles, by keywords and then by examples. It never gives a direct answer."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from aiguillage.documents.indexer import NO_EMBEDDER
from aiguillage.errors import ModelError
from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.words import singular
from aiguillage.messages import msg
from aiguillage.models.embedder import load_embedder
from aiguillage.plans.format import Plan
from aiguillage.plans.library import PlanLibrary
from aiguillage.routing.classifier import Classifier, Guess
from aiguillage.routing.direct import is_general

# Questions on a plan's subject that ask for something else pass the classifier's threshold; few go this far above it.
_SURE = 2.5
_CLEAR = 0.6


@dataclass(frozen=True)
class Resemblance:
    plan: Plan | None = None
    """None when this stage abstains."""
    stage: str = "classifier"
    reason: str = ""
    score: float | None = None
    sure: bool = False
    """Strong enough to come before the documents."""
    scores: dict[str, float] = field(default_factory=dict)

    @property
    def clear(self) -> bool:
        """No other plan comes close."""
        best, second, *_ = [*self.scores.values(), 0.0, 0.0]
        return second <= _CLEAR * best


class Resemblances:
    def __init__(self, library: PlanLibrary) -> None:
        self.library = library
        self._lock = threading.Lock()
        self._classifier: Classifier | None = None

    def nearest(self, sentence: Sentence) -> Resemblance:
        words = " ".join(sentence.core)
        allowed = {
            name: plan for name, plan in self.library.plans.items() if name not in self._rejecting.get(words, ())
        }
        if len(owners := self.owners(sentence)) == 1 and (name := min(owners)) in allowed:
            return Resemblance(
                allowed[name], "example", msg("It is an example of the plan {name}.", name=name), 1.0, sure=True
            )
        hits = {name: word for name, word in self._keyword_hits(sentence).items() if name in allowed}
        own = {name: word for name, word in hits.items() if not is_general(self.library, name)}
        if len(own) == 1 and allowed[name := next(iter(own))].kind != "direct":
            return Resemblance(
                allowed[name],
                "keyword",
                msg('It holds "{own}", a keyword of {name}.', own=own[name], name=name),
                1.0,
                True,
            )
        guess = self._guess(sentence.text)
        scores = guess.scores if guess else {}
        guessed = guess.plan if guess and guess.plan in allowed else None
        sure = guess is not None and guessed is not None and scores[guessed] >= _SURE * guess.threshold
        # A general keyword ("TVA") yields to a theme's own plan, however that one was found.
        hits = own or ({} if guessed and not is_general(self.library, guessed) else hits)
        if guessed and (not hits or guessed in hits):
            reason = msg(
                "It resembles the examples of {guessed} ({scores}).", guessed=guessed, scores=f"{scores[guessed]:.2f}"
            )
            if guessed in hits:
                reason = msg(
                    'It holds "{hits}", a keyword of {guessed}, and resembles its examples.',
                    hits=hits[guessed],
                    guessed=guessed,
                )
                sure = sure or allowed[guessed].kind != "direct"
            stage = "keyword" if guessed in hits else "classifier"
            return Resemblance(allowed[guessed], stage, reason, scores[guessed], sure, scores)
        if len(hits) == 1:
            [(name, word)] = hits.items()
            return Resemblance(
                allowed[name],
                "keyword",
                msg('It holds "{own}", a keyword of {name}.', own=word, name=name),
                1.0,
                False,
                scores,
            )
        return Resemblance(scores=scores)

    def owners(self, sentence: Sentence) -> set[str]:
        """The plans that have this very sentence among their examples."""
        return self._by_example.get(" ".join(sentence.core), set())

    def _keyword_hits(self, sentence: Sentence) -> dict[str, str]:
        line = f" {' '.join(map(singular, sentence.words))} "
        return {name: keyword for name, keyword, words in reversed(self._keywords) if words in line}

    @cached_property
    def _keywords(self) -> list[tuple[str, str, str]]:
        return [
            (name, keyword, f" {' '.join(map(singular, plain(keyword).split()))} ")
            for name, plan in self.library.plans.items()
            for keyword in plan.keywords
            if plain(keyword)
        ]

    @cached_property
    def _examples(self) -> dict[str, list[str]]:
        """What the classifier learns from. A theme's direct plan often has only patterns, and tests to show them."""
        examples = {}
        for name, plan in self.library.plans.items():
            shown = plan.tests.match if plan.kind == "direct" and not is_general(self.library, name) else []
            if plan.examples or shown:
                examples[name] = [*plan.examples, *shown]
        return examples

    @cached_property
    def _by_example(self) -> dict[str, set[str]]:
        return self._plans_by_sentence(lambda plan: plan.examples)

    @cached_property
    def _rejecting(self) -> dict[str, set[str]]:
        return self._plans_by_sentence(lambda plan: plan.tests.reject)

    def _plans_by_sentence(self, sentences: Callable[[Plan], list[str]]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, plan in self.library.plans.items():
            for sentence in sentences(plan):
                found.setdefault(" ".join(Sentence(sentence).core), set()).add(name)
        return found

    def _guess(self, question: str) -> Guess | None:
        if not self._examples:
            return None
        try:
            return self._trained(with_embedder=True).guess(question)
        except ModelError:
            return self._trained(with_embedder=False).guess(question)

    def _trained(self, *, with_embedder: bool) -> Classifier:
        name = self.library.toolbox.config.retrieval.embedder
        embedder = load_embedder(name) if with_embedder and name != NO_EMBEDDER else None
        with self._lock:
            if self._classifier is None or bool(self._classifier.embedder) != bool(embedder):
                rejected = [text for name in self._examples for text in self.library.plans[name].tests.reject]
                counter_examples = [text for text in rejected if not self.owners(Sentence(text))]
                theme = self.library.theme
                cache_dir = (theme.snapshot or theme.state_dir) / "router"
                self._classifier = Classifier(self._examples, counter_examples, embedder, cache_dir)
            return self._classifier
