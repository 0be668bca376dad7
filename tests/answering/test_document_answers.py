"""What the model is shown of the documents, and what becomes of its reply."""

import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.documents.searcher import Searcher
from aiguillage.runs.events import AnswerDelta, ToolFinished

CLUB = {
    "documents/tarifs.md": """
        # Tarifs de location

        En vigueur à compter du 1er mars 2024.

        | Bateau | Heure | Journée |
        |---|---|---|
        | Canoë | 9 € | 31 € |
        | Skiff | 14 € | 52 € |
        """,
    "documents/stages.md": "# Stages\n\nLe forfait coûte 45 EUR. Un acompte de 30 % est demandé. "
    "Le râtelier porte 25 kg.",
    "documents/equipe.md": "# Équipe\n\nLise Marin a fondé le club. Le trésorier du club est Omar Diallo.",
}
FOUNDER = "Qui a fondé le club ?"


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(CLUB))


def test_one_search_and_one_call_give_the_answer_with_its_sentence(engine, model, monkeypatch):
    searches, search = [], Searcher.search
    monkeypatch.setattr(Searcher, "search", lambda *given: searches.append(given[1]) or search(*given))
    model.says('Asked: the treasurer.\nStated: "Le trésorier du club est Omar Diallo"\nRéponse : Omar Diallo.')
    run = engine.ask("Bonjour, c qui le trésorier du club ?")
    assert (run.answer, run.cost.model_calls, searches) == ("Omar Diallo.", 2, [run.question])
    assert [source.support for source in run.sources] == ["Le trésorier du club est Omar Diallo."]


def test_passages_reach_the_model_whole_with_their_title_and_date(engine, model):
    model.says("45 EUR.", "52 €.")
    engine.ask("Quel acompte pour le forfait ?")
    assert "Le forfait coûte 45 EUR. Un acompte de 30 % est demandé. Le râtelier porte 25 kg." in model.prompt()
    engine.ask("Quel est le tarif du skiff à la journée ?")
    assert "[Tarifs de location, 2024-03-01]" in model.prompt() and "Heure: 9 € | Journée: 31 €" in model.prompt()
    assert model.requests[0]["messages"][:-1] == model.requests[1]["messages"][:-1]


HIRE = "Combien pour le skiff pendant 3 journées, et un canoë pendant une heure ?"
WORKING = "Asked: 3 days.\n3 * 52 = 166\n166 + 9 = 175\nRéponse : Cela fait 175 €."


@pytest.mark.parametrize("again", ["In all: 9 + 52 * 3 = 160\nAnswer: 160 €", "Answer: 165 €"])
def test_the_calculator_replaces_the_models_arithmetic(engine, model, again):
    model.says(WORKING, again)
    run = engine.ask(HIRE)
    assert (run.value, run.answer) == (165, "Cela fait 165 €.\n\nCalcul : 3 × 52 = 156 ; 156 + 9 = 165")
    assert [call.arguments for call in run.of_type(ToolFinished)][-1] == {"expression": "156 + 9"}
    assert (run.cost.model_calls, run.sources[0].source) == (2, "tarifs.md")
    assert model.prompt(1).startswith(model.prompt(0).rpartition("\n")[0]) and "166" not in model.prompt(1)


@pytest.mark.parametrize("again", ["3 * 52 + 31 = 165\nAnswer: 165 €", "Answer: NOT FOUND"])
def test_a_calculation_that_the_model_does_not_find_again_is_withheld(engine, model, again):
    model.says(WORKING, again)
    run = engine.ask(HIRE)
    assert (run.stop, run.value, run.closest[0].source) == ("not_found", None, "tarifs.md")
    assert "deux fois" in run.answer and "165" not in run.answer


def test_a_second_working_may_run_on_one_line(engine, model):
    model.says("2 * 45 + 52 = 142\nRéponse : 142 €.", "It is 2 * 45 = 90, and then 90 + 52 = 142. Answer: 142 €.")
    assert engine.ask("Combien coûtent 2 forfaits de stage et un skiff à la journée ?").value == 142


def test_with_little_caution_a_calculation_is_set_out_once(make_theme, model):
    model.says(WORKING)
    run = ChatEngine(make_theme({**CLUB, "theme.yaml": "caution: low"})).ask(HIRE)
    assert (run.value, run.cost.model_calls) == (165, 1)


@pytest.mark.parametrize("reply", ["Réponse : 156 €.", "3 * 48 = 144\nRéponse : 144 €."])
def test_a_figure_worked_out_in_its_head_or_from_nowhere_is_withheld(engine, model, reply):
    model.says(reply)
    run = engine.ask("Combien coûte la location du skiff pendant 3 journées ?")
    shown = run.answer + "".join(delta.text for delta in run.of_type(AnswerDelta))
    assert (run.stop, run.value, run.closest[0].source) == ("not_found", None, "tarifs.md")
    assert not any(map(str.isdigit, shown))


def test_the_working_is_not_shown_when_the_model_leaves_its_last_label_out(engine, model):
    model.says('Demandé : qui a fondé le club.\nÉcrit : "Lise Marin a fondé le club"\nLise Marin.')
    assert engine.ask(FOUNDER).answer == "Lise Marin."


def test_a_word_problem_needs_no_document(model):
    model.says("26 - 9 = 18\nAnswer: He has 18 biscuits left.")
    run = ChatEngine().ask("Paco had 26 biscuits and ate 9 of them. How many has he left?")
    assert (run.value, run.cost.model_calls) == (17, 1) and run.answer.startswith("He has 17 biscuits left.")


def test_a_word_problem_that_lacks_its_rate_goes_on_to_the_documents(engine, model, monkeypatch):
    monkeypatch.setattr("aiguillage.answering.choose._PERHAPS", 1.1)
    model.says("5 * 0.5 = 2.5\nRéponse : 2,5 €.", "(2 + 3) * 45 = 225\nRéponse : 225 €.", "Answer: 225")
    run = engine.ask("On a 2 forfaits de stage lundi et 3 mardi, ça coûte combien ?")
    assert (run.value, run.sources[0].source, run.cost.model_calls) == (225, "stages.md", 3)


def test_figures_that_call_for_no_calculation_go_on_to_the_agent(model):
    model.says("Answer: NOT FOUND")
    model.answers("Rugby.")
    run = ChatEngine().ask("Which sport is played by teams of 13 or 15?")
    assert (run.route.kind, run.answer, run.from_model_knowledge) == ("react", "Rugby.", True)


def test_only_the_model_says_that_the_passages_do_not_answer(engine, model):
    model.says("Asked: the gardener.\nStated: nothing.\nAnswer: NOT FOUND")
    run = engine.ask("Qui est le jardinier du club ?")
    assert (run.stop, run.answer) == ("not_found", "Je n'ai pas trouvé la réponse dans les documents.")
    assert (run.sources, run.closest[0].source) == ([], "equipe.md")


@pytest.mark.parametrize(
    ("caution", "yes", "stop"),
    [
        ("normal", 0.99, "answered"),
        ("normal", 0.03, "not_found"),
        ("low", 0.3, "answered"),
        ("normal", 0.7, "answered"),
        ("high", 0.7, "not_found"),
    ],
)
def test_a_theme_sets_how_sure_an_answer_must_be(make_theme, model, caution, yes, stop):
    model.reads("Réponse : Lise Marin.", yes)
    run = ChatEngine(make_theme({**CLUB, "theme.yaml": f"caution: {caution}"})).ask(FOUNDER)
    assert run.stop == stop and ("À vérifier" in run.answer) == (stop == "answered" and run.confidence < 0.7)
    first, second = (request["messages"] for request in model.requests)
    assert second[:-1] == first[:-1] and "Lise Marin a fondé le club." in second[-1]["content"]


TREASURER = "Qui tient la caisse du club ?"


@pytest.mark.parametrize(
    ("first", "second", "given"),
    [(0.8, 0.99, "Omar Diallo"), (0.8, 0.7, "Lise Marin"), (0.1, 0.99, "Omar Diallo"), (0.1, 0.8, "pas trouvé")],
)
def test_a_doubt_on_the_neighbouring_sentence_has_the_nearest_read_alone(engine, model, first, second, given):
    model.reads("Réponse : Lise Marin.", first)
    model.reads("Réponse : Omar Diallo.", second)
    run = engine.ask(TREASURER)
    assert given in run.answer and ("À vérifier" in run.answer) == (run.stop == "answered")
    assert all(given in source.support for source in run.sources)
    assert all("Omar Diallo." in model.prompt(call) and "Lise" not in model.prompt(call) for call in (2, 3))


@pytest.mark.parametrize(("reply", "yes"), [("Lise Marin.", 0.99), ("Omar Diallo.", 0.8)])
def test_a_sure_answer_or_one_from_the_nearest_sentence_is_read_once(engine, model, reply, yes):
    model.reads(f"Réponse : {reply}", yes)
    run = engine.ask(TREASURER)
    assert run.answer.startswith(reply) and run.cost.model_calls == 2


def test_an_openai_compatible_server_gives_its_probabilities_too(engine, model, monkeypatch):
    monkeypatch.setenv("AIGUILLAGE_OPENAI_URL", f"{model.url}/v1")
    model.reads("Réponse : Lise Marin.", 0.02)
    assert engine.ask(FOUNDER).stop == "not_found"


def test_examples_are_sent_as_turns_and_checked_on_saving(engine, model):
    with pytest.raises(AiguillageError, match="pairs of turns"):
        engine.update_prompts({"reading_examples": "User: Hello"})
    engine.update_prompts({"reading_examples": "User: Ping\nAssistant: Pong"})
    model.says(f"{FOUNDER} Lise Marin.")
    assert engine.ask(FOUNDER).answer == "Lise Marin."
    assert [turn["content"] for turn in model.requests[0]["messages"][1:3]] == ["Ping", "Pong"]


def test_a_name_typed_in_lower_case_takes_the_place_of_the_earlier_one_with_no_call(make_theme, model):
    gates = {"documents/codes.md": "Le portail de Brest ouvre avec 4417. Le portail de Lorient ouvre avec 9054."}
    engine = ChatEngine(make_theme(gates))
    model.says("Réponse : 4417.", "Réponse : 9054.")
    first = engine.ask("Quel code ouvre le portail de Brest ?")
    run = engine.ask("et à lorient ?", first.conversation)
    assert (run.route.query, run.cost.model_calls) == ("Quel code ouvre le portail de Lorient ?", 2)
