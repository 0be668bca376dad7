from datetime import date

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aiguillage.errors import PlanError
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import detect_language
from aiguillage.routing.dates import parse_date
from aiguillage.routing.patterns import parse_pattern


def read(engine, question):
    return engine.router.reader.by_pattern(Sentence(question), detect_language(question))


def plan(pattern, kind="direct", **more):
    body = {"answer": "Done."} if kind == "direct" else {}
    return yaml.safe_dump({"description": "A plan.", "kind": kind, "patterns": [pattern], **body, **more})


@pytest.mark.parametrize(
    "question",
    [
        "Prix TTC du vélo Aubrac ?",
        "QUEL EST LE PRIX TTC DU VELO AUBRAC",
        "prix\u00a0TTC du ve\u0301lo  Aubrac\u202f?!",
        "Bonjour, pourriez-vous me dire quel est le prix TTC du vélo Aubrac, s’il vous plaît ? Merci d’avance 🙂",
        "Quel est, s'il te plaît, le prix TTC du « vélo Aubrac » ?",
        "Hi! What’s the gross price of the vélo Aubrac, please?",
    ],
)
def test_spelling_and_politeness_do_not_matter(shop, question):
    route = read(shop, question)
    assert (route.kind, route.plan, route.slots) == ("direct", "prix_ttc", {"article": "vélo Aubrac"})


@pytest.mark.parametrize(
    "question",
    [
        "Pourquoi le prix TTC du vélo Aubrac a-t-il augmenté ?",
        "Prix TTC du vélo Aubrac en 2019",
        "Prix TTC du vélo Aubrac et du casque Milan",
        "Prix TTC du vélo Aubrac + 10 %",
        "Prix TTC du vélo",
        "Prix TTC de - 3 casques Milan",
        "level of French needed for this job?",
        "Level Of French Needed For This Job?",
        "level of french required",
        "What is the level of Paris compared to Lyon?",
        "level of Paris yesterday",
        "level of Paris on Monday",
        "level of Paris, Lyon",
        "level of Paris and what is 2+2",
        "level of Paris? Also book a room",
        "level of it",
        "niveau de français requis",
        "niveau de Paris en 1910",
        "niveau de Paris puis divise par trois",
    ],
)
def test_a_question_with_anything_unread_does_not_match(shop, question):
    assert read(shop, question) is None


@pytest.mark.parametrize(
    "station", ["Orléans", "orleans", "Saint-Jean-du-Gard", "Pont d'Arc", "Stoke on Trent", "barrage 2", "Gien (Loire)"]
)
def test_a_text_slot_takes_a_name_as_typed(shop, station):
    assert read(shop, f"What is the level at {station}, please?").slots == {"station": station}


def test_a_text_slot_takes_anything_quoted(shop):
    assert read(shop, 'level of "Where is it? North."').slots == {"station": "Where is it? North."}


def test_a_plans_tests_can_show_that_a_slot_takes_phrases(engine_with):
    tests = {"match": ["note that the brake is loose"]}
    engine = engine_with({"plans/note.yaml": plan("note that {text}", slots={"text": "text"}, tests=tests)})
    assert read(engine, "Note that we are out of chains").slots == {"text": "we are out of chains"}
    assert read(engine, "Note that we are out of chains and tell me the time") is None


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("number", "1 250,50", 1250.5),
        ("number", "-3", -3),
        ("number", "vingt et un", 21),
        ("numbers", "1,5 ; 2,5 ; 4", [1.5, 2.5, 4]),
        ("numbers", "\n".join(map(str, range(5000))), list(range(5000))),
        ("date", "1er mars 2026", "2026-03-01"),
        ("date", "04/03/2026", "2026-03-04"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_typed_slots(engine_with, kind, typed, value):
    engine = engine_with({"plans/p.yaml": plan("note la valeur {x} [dans le carnet]", slots={"x": kind})})
    assert read(engine, f"Note la valeur {typed} dans le carnet").slots == {"x": value}
    assert read(engine, "Note la valeur bleue dans le carnet") is None


def test_a_choice_may_be_plural(shop):
    assert read(shop, "prix TTC de trois vélos Aubrac").slots == {"quantity": 3, "article": "vélo Aubrac"}


def test_choices_that_differ_by_an_accent_need_their_spelling(engine_with):
    slots = {"x": {"type": "choice", "values": ["pêche", "péché"]}}
    engine = engine_with({"plans/p.yaml": plan("définis {x}", slots=slots)})
    assert read(engine, "définis Péché").slots == {"x": "péché"}
    assert read(engine, "definis peche") is None


def test_two_ways_to_fill_the_slots_is_no_match(engine_with):
    engine = engine_with({"plans/p.yaml": plan("box {a} {b}", slots={"a": "number", "b": "number"})})
    assert read(engine, "box 12 7").slots == {"a": 12, "b": 7}
    assert read(engine, "box 1 200 300") is None


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("March 4th, 2026", "en", date(2026, 3, 4)),
        ("2026-03-04", "en", date(2026, 3, 4)),
        ("25/12/2026", "en", date(2026, 12, 25)),
        ("03/04/2026", "en", None),
        ("31 février 2026", "fr", None),
    ],
)
def test_dates(text, language, day):
    assert parse_date(text, language) == day


def test_two_plans_with_one_sentence_abstain(engine_with):
    engine = engine_with(
        {"plans/a.yaml": plan("opening hours"), "plans/b.yaml": plan("[the] opening hours", answer="9")}
    )
    route = engine.detect_tool_and_plan("Opening hours?")
    assert (route.kind, route.plan, set(route.scores)) == ("react", "fallback", {"a", "b"})


def test_a_themes_plan_beats_an_inherited_one(engine_with):
    route = engine_with({"plans/welcome.yaml": plan("bonjour")}).detect_tool_and_plan("Bonjour !")
    assert (route.plan, route.runner_up) == ("welcome", "greeting")


def test_a_pattern_that_reads_every_word_beats_free_text(engine_with):
    files = {"plans/any.yaml": plan("level of {x}", slots={"x": "text"}), "plans/oil.yaml": plan("level of oil")}
    assert read(engine_with(files), "level of oil").plan == "oil"


def test_many_text_slots_on_a_long_question_end(engine_with):
    slots = dict.fromkeys("abcdefgh", "text")
    engine = engine_with({"plans/p.yaml": plan(" ".join(f"{{{name}}}" for name in slots), slots=slots)})
    assert read(engine, "word " * 19_000) is None


SEEDED = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
PIECES = ["level of", "prix TTC de", "vélo Aubrac", "3", "1,5", "-", "merci", "l'", '"', "?", "\n", "İ", "½", "\ud800"]


@SEEDED
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=8).map(" ".join))
def test_any_question_gives_a_match_or_none(shop, question):
    route = read(shop, question)
    if route and route.plan == "prix_ttc":
        assert route.slots["article"] in ("vélo Aubrac", "vélo Cévennes", "casque Milan")


@SEEDED
@given(st.text("ab ()[]{}|;<>\\'é1", max_size=25), st.text("ab 'é1", max_size=12))
def test_any_pattern_is_read_or_refused_in_our_words(text, question):
    try:
        pattern = parse_pattern(text)
    except PlanError as error:
        assert (text if text.strip() else "empty") in str(error)
        return
    sentence = Sentence(question)
    for layout in pattern.layouts(sentence, lambda name, sentence, start: range(start + 1, len(sentence.words) + 1)):
        assert all(span.typed in question for span in layout.values())


@SEEDED
@given(st.lists(st.tuples(st.text("bcdéfg", min_size=2, max_size=5), st.booleans(), st.booleans()), max_size=6))
def test_a_pattern_matches_its_own_sentences_and_no_longer_one(words):
    pattern = parse_pattern(" ".join(["x", *(f"[{word}]" if optional else word for word, optional, _ in words)]))
    said = " ".join(["x", *(word for word, optional, kept in words if kept or not optional)])
    assert pattern.layouts(Sentence(f"Hello, {said.upper()} ?"), None) == [{}]
    assert pattern.layouts(Sentence(f"{said} z"), None) == []
