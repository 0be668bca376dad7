import numpy as np
import pytest
from fresh_process import modules_loaded_by

from aiguillage.models.embedder import load_embedder
from aiguillage.routing.classifier import Classifier

EXAMPLES = {
    "weather": ["Will it rain tomorrow?", "What is the weather like in Lyon?", "Quel temps fera-t-il ce week-end ?"],
    "holidays": ["How many days of leave do I have left?", "Book a week of leave in July", "Je veux poser des congés"],
}
FOREIGN = ["Who wrote Madame Bovary?", "Quel est le plus long fleuve d'Asie ?", "Translate this into German", "", "?"]


class Counting:
    """The real embedder, noting what it is given."""

    def __init__(self):
        self.inner, self.texts = load_embedder(), []
        self.name = self.inner.name

    def embed(self, texts):
        self.texts += texts
        return self.inner.embed(texts)


@pytest.mark.parametrize("with_embedder", [True, False])
def test_with_two_plans_it_picks_a_paraphrase_and_abstains_on_the_rest(tmp_path, with_embedder):
    classifier = Classifier(EXAMPLES, [], load_embedder() if with_embedder else None, tmp_path)
    assert classifier.guess("Is it going to rain in Lyon tomorrow?").plan == "weather"
    assert classifier.guess("how much leave do I have left this year").plan == "holidays"
    assert [classifier.guess(question).plan for question in FOREIGN] == [None] * len(FOREIGN)


def test_meaning_crosses_languages(tmp_path):
    assert Classifier(EXAMPLES, [], load_embedder(), tmp_path).guess("Va-t-il pleuvoir demain ?").plan == "weather"


def test_a_counter_example_lowers_the_scores_around_it(tmp_path):
    question = "Why does it rain so much in Lyon?"
    without = Classifier(EXAMPLES, [], None, tmp_path).guess(question)
    assert without.plan == "weather"
    assert Classifier(EXAMPLES, ["Why does it rain in Lyon?"], None, tmp_path).guess(question).plan is None


def test_only_new_examples_are_embedded(tmp_path):
    Classifier(EXAMPLES, [], Counting(), tmp_path)
    embedder = Counting()
    Classifier(EXAMPLES, [], embedder, tmp_path)
    assert embedder.texts == []
    changed = Classifier({**EXAMPLES, "music": ["Play some jazz"]}, [], embedder, tmp_path)
    assert embedder.texts == ["Play some jazz"]
    assert changed.guess("play jazz now").plan == "music"


def test_a_damaged_cache_is_rebuilt_and_holds_no_pickle(tmp_path):
    Classifier(EXAMPLES, [], None, tmp_path)
    [cache] = tmp_path.glob("*.npz")
    cache.write_bytes(cache.read_bytes()[:200])
    assert Classifier(EXAMPLES, [], None, tmp_path).guess("Will it rain today?").plan == "weather"
    with np.load(cache, allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert Classifier(EXAMPLES, [], None, tmp_path / "file" / "cache").guess("Will it rain today?").plan == "weather"


def test_a_direct_answer_loads_nothing_heavy(make_theme):
    theme = make_theme({"documents/a.md": "Two and two make four."})
    script = f"""from aiguillage import ChatEngine
engine = ChatEngine({str(theme)!r})
assert {{engine.detect_tool_and_plan(question).kind for question in ("2+2", "Bonjour")}} == {{"direct"}}"""
    assert not {"numpy", "sklearn", "openvino", "aiguillage.routing.weighing"} & modules_loaded_by(script)
