"""What the model is shown of the documents, and what becomes of a reply that they do not support."""

import re

import pytest

from aiguillage import AiguillageError, ChatEngine

CLUB = {
    "theme.yaml": "persona: You are the assistant of a rowing club.",
    "documents/tarifs.md": """
        # Tarifs de location

        | Bateau | Heure | Journée |
        |---|---|---|
        | Canoë | 9 € | 31 € |
        | Skiff | 14 € | 52 € |

        Un gilet coûte 3 € la journée.
        """,
    "documents/stages.md": "# Stages\n\nLe stage coûte 80 € par personne. Un groupe compte au plus 6 personnes.",
    "documents/equipe.md": "# Équipe\n\nLise Marin a fondé le club. Le trésorier du club est Omar Diallo.",
}


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(CLUB))


def test_the_row_asked_for_is_shown_alone_with_the_rate_asked_for(engine, model):
    model.says("Le skiff coûte 52 € la journée.")
    assert engine.ask("Quel est le tarif de location du skiff à la journée ?").stop == "answered"
    assert "Skiff: Journée 52 €" in model.prompt() and "31 €" not in model.prompt() and "gilet" not in model.prompt()


def test_the_key_sentence_is_pointed_out_even_when_it_is_the_only_one(engine, model):
    model.says("Le skiff coûte 52 € la journée.")
    engine.ask("Quel est le tarif de location du skiff à la journée ?")
    assert "Skiff: Journée 52 €\n\nKey sentence: Skiff: Journée 52 €" in model.prompt()


def test_a_calculation_on_a_passage_is_one_step_then_the_answer(engine, model):
    model.uses("calcul_tool", expression="3 * 52")
    model.says("156 €.")
    run = engine.ask("Combien coûte la location du skiff pendant 3 journées ?")
    assert (run.answer, run.cost.model_calls, run.sources[0].source) == ("156 €.", 2, "tarifs.md")


@pytest.mark.parametrize("reply", ["Qui a fondé le club ?", "Elle a fondé le club.", ""])
def test_a_reply_that_adds_nothing_gives_way_to_the_passage(engine, model, reply):
    model.says(reply)
    run = engine.ask("Qui a fondé le club ?")
    assert "Lise Marin a fondé le club." in run.answer and run.sources[0].source == "equipe.md"


def test_an_echo_of_the_question_is_left_out(engine, model):
    model.says("Qui a fondé le club ?\nAnswer: Lise Marin.")
    assert engine.ask("Qui a fondé le club ?").answer == "Lise Marin."


def test_an_answer_whose_only_figure_is_made_up_is_not_given_as_one(engine, model):
    model.says("Lise Marin a fondé le club en 1974.")
    run = engine.ask("Quand Lise Marin a-t-elle fondé le club ?")
    assert (run.stop, run.unverified, run.sources) == ("not_found", ["1974"], [])


def test_a_subject_that_no_document_names_costs_no_call(model):
    run = ChatEngine("atelier").ask("Quel est le salaire du chef mécanicien ?")
    assert (run.stop, run.cost.model_calls) == ("not_found", 0) and "« salaire »" in run.answer


def test_the_price_of_what_no_document_names_is_not_taken_from_another_line(engine, model):
    run = engine.ask("Quel est le tarif de location du pédalo à la journée ?")
    assert (run.stop, run.cost.model_calls) == ("not_found", 0) and "« pédalo »" in run.answer
    model.says("52 €.")
    assert engine.ask("Quel est le coût de location du skiff à la journée ?").answer == "52 €."


def test_the_model_cannot_know_the_club_by_itself(make_theme, model):
    model.answers("It is blue.")
    run = ChatEngine(make_theme(CLUB), strategy="guided").ask("Is the rowing shed painted blue or green?")
    assert run.stop == "not_found"


def test_examples_are_sent_as_turns_and_checked_on_saving(engine, model):
    with pytest.raises(AiguillageError, match="pairs of turns"):
        engine.update_prompts({"examples": "User: Hello"})
    engine.update_prompts({"examples": "User: Ping\nAssistant: Pong"})
    model.says("Lise Marin.")
    engine.ask("Qui a fondé le club ?")
    assert [(turn["role"], turn["content"]) for turn in model.requests[0]["messages"][1:3]] == [
        ("user", "Ping"),
        ("assistant", "Pong"),
    ]


@pytest.mark.parametrize("question", ["Combien coûte une montgolfière ?", "Quel est le prix d'un massage suédois ?"])
def test_a_price_is_not_sought_from_tools_that_know_none(model, question):
    run = ChatEngine("atelier").ask(question)
    assert (run.route.kind, run.stop, run.cost.model_calls) == ("tool", "not_found", 0)


def test_a_price_from_nowhere_is_not_given_and_unrelated_tables_are_not_offered(make_theme, model):
    tools = '''
        class ThemeToolKit:
            def look_up(self, name: str) -> dict:
                """A supplier's record."""
                return {}
        '''
    files = {"documents/equipe.md": CLUB["documents/equipe.md"], "tables/membres.csv": "nom,age\nLise,40\nOmar,31\n"}
    engine = ChatEngine(make_theme({**files, "tools.py": tools}))
    model.answers("Elle coûte 100 €.")
    run = engine.ask("Combien coûte une montgolfière ?")
    assert (run.stop, "100" in run.answer) == ("not_found", False)
    offered = str(model.requests[0].get("format"))
    assert "look_up" in offered and "table_tool" not in offered


def test_a_sentence_stays_beside_the_row_if_the_question_asks_of_it_too(engine, model):
    model.says("3 €.")
    engine.ask("Combien coûte un gilet pour le skiff ?")
    assert "Un gilet coûte 3 €" in model.prompt()


@pytest.mark.parametrize(
    ("question", "allowed", "refused"),
    [
        ("Combien coûte le stage pour 6 personnes ?", "6 * 80", "6 * 80 + 80"),
        ("Combien coûte le stage avec une remise de 15 % ?", "80 - 15%", "80 * 15 / 100"),
        ("Combien coûtent 3 stages après 12,5 % de hausse ?", "3 * 80 + 12.5%", "3 * 80 - 12.5%"),
        ("Combien puis-je économiser sur le stage avec une remise de 15 % ?", "80 * 15 / 100", "80 * 16"),
        ("Combien coûtent 3 stages et 2 gilets ?", "3 * 80 + 2 * 2", "3 * 81"),
    ],
)
def test_a_calculation_keeps_to_the_form_that_the_question_gives(engine, model, question, allowed, refused):
    model.says('{"thought": "Done.", "tool": "answer"}')
    model.says("Voilà.")
    engine.ask(question)
    [step] = model.requests[0]["format"]["anyOf"]
    pattern = step["properties"]["arguments"]["properties"]["expression"]["pattern"]
    assert re.fullmatch(pattern, allowed) and not re.fullmatch(pattern, refused)


@pytest.mark.parametrize(
    ("question", "unknown"),
    [
        ("Combien coûte une journée en catamaran ?", "catamaran"),
        ("Combien coûte la location du pédalo pendant 3 journées ?", "pédalo"),
        ("How much does a haircut cost?", "haircut"),
        ("Qui est le jardinier du club ?", "jardinier"),
    ],
)
def test_a_list_of_prices_or_people_says_nothing_of_what_it_lacks(engine, model, question, unknown):
    run = engine.ask(question)
    assert (run.stop, run.cost.model_calls) == ("not_found", 0) and unknown in run.answer


def test_a_person_that_no_passage_names_is_not_given_as_the_answer(engine, model):
    model.says("Le trésorier est Paul Roy.")
    run = engine.ask("Qui est le trésorier du club ?")
    assert (run.stop, run.unverified, run.sources) == ("not_found", ["Paul Roy"], [])


def test_nor_is_it_when_the_agent_stops_at_a_limit(make_theme, model):
    for _ in range(2):
        model.uses("rag_search", query="trésorier")
    model.says("Le trésorier est Paul Roy.")
    run = ChatEngine(make_theme(CLUB), strategy="guided").ask("Qui est le trésorier du club ?")
    assert run.stop == "limit" and run.answer.startswith("Je n'ai pas trouvé") and "Arrêt" in run.answer


def test_the_agent_may_not_give_one_person_a_post_that_no_document_names(model):
    model.answers("The accountant is Idriss Benali.")
    run = ChatEngine("atelier").ask("Who is the workshop's accountant?")
    assert (run.route.kind, run.stop, run.sources) == ("react", "not_found", []) and '"accountant"' in run.answer


def test_how_many_a_course_holds_is_not_how_many_its_price_is_for(make_theme):
    course = "# Cours\n\nUn cours a lieu le samedi. Il accueille six personnes. Il coûte 25 €."
    engine = ChatEngine(make_theme({"documents/cours.md": course}))
    assert engine.detect_tool_and_plan("Combien coûte le cours pour 6 personnes ?").shape == "6 * #"


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("What does a visitor pay for the Otter?", "Otter: Visitors £26\n"),
        ("What do those who are not members pay for the Otter?", "Otter: Members £18, Visitors £26\n"),
    ],
)
def test_of_a_row_of_prices_only_the_column_named_is_shown(make_theme, model, question, shown):
    rates = "# Boat hire\n\n| Boat | Members | Visitors |\n|---|---|---|\n| Heron | £12 | £19 |\n| Otter | £18 | £26 |"
    model.says("£26.")
    ChatEngine(make_theme({"documents/rates.md": rates})).ask(question)
    assert shown in model.prompt()
