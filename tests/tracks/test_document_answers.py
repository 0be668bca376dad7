"""What the model is shown of the documents, and what becomes of its reply."""

import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.documents.searcher import Searcher
from aiguillage.runs.events import AnswerDelta, ModelCalled, ToolFinished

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


def test_the_calculator_replaces_each_samples_arithmetic_before_the_vote(engine, model):
    model.samples(WORKING, "In all: 9 + 52 * 3 = 160\nAnswer: 160 €")
    run = engine.ask(HIRE)
    assert (run.value, run.confidence, run.cost.model_calls, run.sources[0].source) == (165, 1, 1, "tarifs.md")
    assert run.answer == "Cela fait 165 €.\n\nCalcul : 3 × 52 = 156 ; 156 + 9 = 165"
    assert [call.arguments for call in run.of_type(ToolFinished)][1:] == [
        {"expression": "3 * 52"},
        {"expression": "156 + 9"},
    ]


def test_each_figure_of_a_calculation_names_its_cell_or_the_question(engine, model):
    model.says(WORKING)
    inputs = {each.figure: (each.source, each.text) for each in engine.ask(HIRE).inputs}
    assert inputs == {
        "3": ("", HIRE),
        "52": ("tarifs.md", "Bateau: Skiff | Journée: 52 €"),
        "9": ("tarifs.md", "Bateau: Canoë | Heure: 9 €"),
    }


def test_a_calculation_needs_only_a_clear_lead(engine, model):
    model.samples(
        *(each for wrong in ("+ 31", "+ 14", "- 9", "- 31") for each in (WORKING, f"3 * 52 {wrong} = 1\nAnswer: 1 €"))
    )
    run = engine.ask(HIRE)
    assert (run.value, run.confidence) == (165, 0.5) and "À vérifier" in run.answer


def test_two_calculations_that_divide_the_samples_are_offered(engine, model):
    model.samples(WORKING, "3 * 52 + 31 = 187\nAnswer: 187 €")
    run = engine.ask(HIRE)
    assert (run.stop, run.value, [choice.value for choice in run.choices]) == ("needs_input", None, [165, 187])
    assert "3 × 52 + 31 = 187" in run.choices[1].label


@pytest.mark.parametrize("reply", ["Réponse : 122 €.", "122 * 1 = 122\nRéponse : 122 €."])
def test_a_rate_is_no_answer_for_a_quantity_that_it_leaves_out(make_theme, model, reply):
    model.says(reply)
    theme = make_theme({"documents/terrasses.md": "Une terrasse est facturée 122 € le m² et par an."})
    run = ChatEngine(theme).ask("Combien pour une terrasse de 18 m² ?")
    assert run.stop == "not_found" and "tenir compte de 18" in run.answer


@pytest.mark.parametrize("unfinished", ["Réponse : 122 €.", "244 * 9 = 2196\nRéponse : 2196 €."])
def test_an_unfinished_working_votes_for_the_sound_one_that_has_its_result(make_theme, model, unfinished):
    model.samples("18 * 122 = 2196\nRéponse : 2196 €.", *[unfinished] * 7)
    theme = make_theme({"documents/terrasses.md": "Une terrasse est facturée 122 € le m² et par an."})
    run = ChatEngine(theme).ask("Combien pour une terrasse de 18 m² ?")
    assert (run.value, run.confidence) == (2196, 1) and "18 × 122" in run.answer


@pytest.mark.parametrize(
    ("working", "stop"), [("45 * 30 / 100 = 13.5", "not_found"), ("6 * 45 * 0.3 = 81", "answered")]
)
def test_half_of_the_votes_are_not_enough_for_a_calculation_that_leaves_a_quantity_aside(engine, model, working, stop):
    model.samples(*[f"{working}\nRéponse : {working.split()[-1]} €.", "???"] * 4)
    assert engine.ask("Quel acompte sur le forfait de stage, pour 6 enfants ?").stop == stop


def test_the_supporting_sentence_runs_on_to_the_name_that_the_answer_gives(make_theme, model):
    model.says("Réponse : M. Vidal a voté contre la dénomination de la place.")
    theme = make_theme({"documents/pv.md": "Vote sur la dénomination de la place du marché. Opposé : Vidal. Fin."})
    [source] = ChatEngine(theme).ask("Qui a voté contre la dénomination de la place ?").sources
    assert source.support == "Vote sur la dénomination de la place du marché. Opposé : Vidal."


def test_a_working_may_run_on_one_line(engine, model):
    model.says("It is 2 * 45 = 90, and then 90 + 52 = 142. Answer: 142 €.")
    assert engine.ask("Combien coûtent 2 forfaits de stage et un skiff à la journée ?").value == 142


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
    model.says("5 * 0.5 = 2.5\nRéponse : 2,5 €.", "(2 + 3) * 45 = 225\nRéponse : 225 €.")
    run = engine.ask("On a 2 forfaits de stage lundi et 3 mardi, ça coûte combien ?")
    assert (run.value, run.sources[0].source, run.cost.model_calls) == (225, "stages.md", 2)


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
    ("caution", "votes", "stop"),
    [
        ("normal", 7, "answered"),
        ("normal", 6, "answered"),
        ("normal", 4, "not_found"),
        ("low", 4, "answered"),
        ("high", 6, "not_found"),
    ],
)
def test_a_theme_sets_how_many_samples_must_agree(make_theme, model, caution, votes, stop):
    said = ["Réponse : Lise Marin.", "Réponse : C'est Lise Marin qui l'a fondé."] * 4
    model.samples("Réponse : NOT FOUND", *said[:votes], *["Réponse : NOT FOUND"] * (7 - votes))
    run = ChatEngine(make_theme({**CLUB, "theme.yaml": f"caution: {caution}"})).ask(FOUNDER)
    assert run.stop == stop and ("À vérifier" in run.answer) == (stop == "answered" and votes < 7)
    assert stop != "answered" or run.confidence == votes / 8


def test_samples_in_turn_stop_once_the_first_few_agree(engine, model):
    model.says("Réponse : Lise Marin.")
    call, _ = engine.ask(FOUNDER).of_type(ModelCalled)
    assert len(call.samples) == 3


@pytest.mark.parametrize(("caution", "stop"), [("normal", "not_found"), ("low", "answered")])
def test_what_the_samples_agree_on_must_be_confirmed_on_its_sentence(make_theme, model, caution, stop):
    model.says("Réponse : Omar Diallo.")
    model.confirms_with(0.1)
    run = ChatEngine(make_theme({**CLUB, "theme.yaml": f"caution: {caution}"})).ask(FOUNDER)
    assert run.stop == stop and ("À vérifier" in run.answer) == (stop == "answered")


def test_readings_that_disagree_are_offered_with_what_sets_them_apart(engine, model):
    model.samples("Réponse : Omar Diallo.", "Réponse : Lise Marin.")
    run = engine.ask("Qui dirige le club ?")
    assert run.stop == "needs_input" and {choice.answer for choice in run.choices} == {"Omar Diallo.", "Lise Marin."}
    assert all(f"equipe.md · « {choice.sources[0].support} »" in choice.label for choice in run.choices)


def test_nothing_is_offered_when_most_samples_find_no_answer(engine, model):
    model.samples(*["Réponse : Omar Diallo.", "Réponse : Lise Marin."], "Réponse : Lise Marin.", *["NOT FOUND"] * 5)
    run = engine.ask("Qui dirige le club ?")
    assert (run.stop, run.choices) == ("not_found", [])


@pytest.mark.parametrize(
    ("question", "stop"),
    [("What is the notice period?", "needs_input"), ("What is the notice period at Kelso?", "answered")],
)
def test_passages_that_answer_for_different_things_are_offered_unless_the_question_says_which(
    make_theme, model, question, stop
):
    leases = {"Kelso": 3, "Hawick": 6}
    theme = make_theme(
        {
            "documents/leases.md": "".join(
                f"## {site}\n\nThe notice period is {months} months.\n\n" for site, months in leases.items()
            )
        }
    )
    model.says("Answer: It is 3 months.")
    run = ChatEngine(theme).ask(question)
    assert (
        run.stop == stop
        and [choice.sources[0].heading for choice in run.choices] == list(leases)[: 2 * (stop != "answered")]
    )


@pytest.mark.parametrize("reply", ["No, tenants cannot access the roof.", "Tenants cannot access the roof."])
def test_an_answer_that_looks_like_a_refusal_is_given(make_theme, model, reply):
    model.says(f"Answer: {reply}")
    run = ChatEngine(make_theme({"documents/rules.md": "The roof is closed to tenants."})).ask(
        "Can tenants access the roof?"
    )
    assert (run.stop, run.answer) == ("answered", reply)


def test_a_long_answer_is_checked_sentence_by_sentence(engine, model):
    invented = "Des cours de cuisine italienne sont offerts chaque soir."
    model.says(f"Réponse : Le forfait coûte 45 EUR. Il faut verser un acompte de 30 %. {invented}")
    run = engine.ask("Explique-moi les conditions du forfait de stage.")
    assert (run.stop, run.unverified) == ("answered", [invented])


def test_a_themes_own_rag_plan_is_obeyed(make_theme, model):
    steps = "[{id: found, tool: rag_search, with: {query: '{question}'}}, {id: reply, passages: '{found.passages}'}]"
    plan = f"{{description: Documents., kind: tool, steps: {steps}, answer: {{fr: 'Voici : {{reply.text}}'}}}}"
    model.says("Réponse : Lise Marin.")
    assert ChatEngine(make_theme({**CLUB, "plans/rag.yaml": plan})).ask(FOUNDER).answer == "Voici : Lise Marin."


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
