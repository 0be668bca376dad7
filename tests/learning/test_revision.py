"""Changing a part of a table answer's reading, and the note that the change suggests."""

import pytest
from misreading import FILES, ON_REPAIRS, QUESTION, plan

from aiguillage import AiguillageError, ChatEngine, review_queue
from aiguillage.answering import pipeline
from aiguillage.learning.offered_note import offered_note
from aiguillage.runs.events import Choice, Finished, Route, Routed
from aiguillage.theme.glossary import glossary_of

SUM = "sum(montant)"
TOP = f"SELECT nature, {SUM} AS total FROM depenses GROUP BY 1 ORDER BY total DESC LIMIT 1"
SHARE = f"SELECT 100 * {SUM} FILTER (WHERE year(date) = 2025) / {SUM} FROM depenses WHERE nature = 'CARBURANTS'"
GAP = "SELECT " + " - ".join(
    f"(SELECT {SUM} FROM depenses WHERE service = 'Voirie' AND year(date) = {year})" for year in (2024, 2025)
)


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(FILES))


def asked(engine, select, question=QUESTION):
    engine.plans.save("spending", plan(select, question), expected=engine.theme.read("plans/spending.yaml"))
    return engine.ask(question)


def said(run):
    return run.answer.partition("\n\n")[0].replace("\u202f", " ").replace("\xa0", " ")


def test_each_part_changes_in_a_new_run_of_the_conversation_with_no_model(engine):
    first = engine.ask(QUESTION, "c")
    parts = {part.name: part.text for part in first.queries[-1].parts}
    assert parts == {
        **{"table": "depenses", "measure": "somme de Montant (€)", "filter": "Nature ENTRETIEN", "period": "2025"},
        **{"filter 2": "", "grouping": ""},
    }
    run = first
    for part, change, revision, answer in [
        ("filter", {"value": "carburants"}, "Filtre : Nature CARBURANTS", "140 €."),
        ("period", {"value": "avril"}, "Période : avril 2025", "40 €."),
        ("period", {"remove": True}, "Période en moins : avril 2025", "1 140 €."),
        ("filter 2", {"column": "Montant", "how": "<", "value": "500"}, "Filtre : Montant < 500", "140 €."),
        ("measure", {"column": "QteLivree", "how": "max"}, "Mesure : maximum de Qte livree", "60."),
        ("grouping", {"column": "Date", "how": "month"}, "Regroupement : mois", "- mars 2025, 60\n- avril 2025, 25"),
        ("grouping", {"remove": True}, "Regroupement en moins : mois", "60."),
        ("measure", {"how": "each"}, "Mesure : Qte livree", "- 60\n- 25"),
    ]:
        run = engine.revise(run.id, part, **change)
        assert (run.route.revision, said(run)) == (revision, answer)
    assert (run.conversation, run.question, run.cost.model_calls) == ("c", QUESTION, 0)
    assert engine.get_run(first.id).value == 7 and review_queue(engine.theme) == []


def test_a_query_of_several_steps_keeps_its_shape(engine):
    for select, changes in {
        TOP: [
            ("ranking", {"how": "lowest"}, "ENTRETIEN, 7 €."),
            ("ranking", {"remove": True}, "- CARBURANTS, 1 140 €\n- ENTRETIEN, 7 €"),
            ("measure", {"how": "count"}, "CARBURANTS, 3."),
            ("grouping", {"column": "Service"}, "Voirie, 1 107 €."),
            ("grouping", {"remove": True}, "1 147 €."),
        ],
        SHARE: [
            ("condition", {"value": "2024"}, "87,72 %."),
            ("condition", {"remove": True}, "100 %."),
            ("measure", {"column": "QteLivree"}, "10,83 %."),
        ],
        GAP: [
            ("condition", {"how": "contains", "value": "i"}, "893 €."),
            ("filter", {"column": "Nature", "how": "!=", "value": "entretien"}, "900 €."),
            ("measure", {"column": "QteLivree"}, "639."),
        ],
    }.items():
        run = asked(engine, select)
        assert [said(engine.revise(run.id, part, **change)) for part, change, _ in changes] == [it[2] for it in changes]


def test_a_measure_that_the_notes_name_is_offered_and_read_by_that_name(engine):
    engine.describe("depenses", measures={"prix au litre": "sum(montant) / sum(qte_livree)"})
    run = engine.revise(engine.ask(QUESTION).id, "measure", how="prix au litre")
    assert (run.value, run.route.revision) == (7, "Mesure : prix au litre")


def test_another_table_keeps_what_fits_and_guesses_no_measure(engine):
    run = engine.revise(engine.ask(QUESTION).id, "table", column="recettes")
    assert run.queries[-1].reading == "Nombre de lignes, Nature ENTRETIEN, 2025 : 1 ligne"
    assert engine.revise(run.id, "measure", column="Recette", how="sum").value == 3


def test_an_answer_of_table_tool_has_a_reading_that_changes_too(engine):
    arguments = {"table": "depenses", "aggregate": "sum(montant)", "group_by": "nature", "where": {"date": "2025"}}
    text = plan().replace("table_query", "table_tool").replace("{it.text}", "").replace("{it.note}", "Voilà")
    text = text.replace(f"select: {ON_REPAIRS}\n    table: depenses", str(arguments)).replace("value: '{it.value}'", "")
    engine.plans.save("spending", text, expected=engine.theme.read("plans/spending.yaml"))
    run = engine.ask(QUESTION)
    assert run.queries[0].reading == "Somme de Montant par Nature, année 2025 : 3 lignes"
    assert said(engine.revise(run.id, "filter", value="2024")) == "CARBURANTS, 1 000 €."
    assert engine.revise(run.id, "grouping", remove=True).value == 147


def test_a_faulty_change_names_its_cure_and_makes_no_run(engine):
    run = engine.ask(QUESTION)
    for part, change, message in [
        ("filtre", {}, "Did you mean 'filter'"),
        ("filter", {}, "Nothing is changed"),
        ("filter", {"value": "carburan"}, "Closest: CARBURANTS"),
        ("filter", {"value": "' OR ''='"}, "No Nature is"),
        ("filter", {"column": "1=1 OR nature"}, "not offered here"),
        ("filter", {"how": "; DROP"}, "not offered here"),
        ("filter", {"column": "Montant", "how": ">", "value": "1 OR true"}, "holds numbers"),
        ("filter", {"how": "between"}, "two for"),
        ("filter 2", {"value": "x"}, "No column is chosen"),
        ("measure", {"column": "Service"}, "holds no numbers"),
        ("measure", {"remove": True}, "cannot be removed"),
        ("period", {"value": "bientôt"}, "not one period"),
    ]:
        with pytest.raises(AiguillageError, match=message):
            engine.revise(run.id, part, **change)
    with pytest.raises(AiguillageError, match="no reading of a table"):
        engine.revise(engine.ask("2 + 2").id, "filter")
    assert len(list(engine.runs())) == 2


def test_a_correction_offers_its_note_once_and_another_question_offers_none(engine):
    def note(run, part, **change):
        return offered_note(engine.revise(run.id, part, **change), engine.store, engine.theme)

    run = engine.ask(QUESTION)
    offered = note(run, "filter", value="CARBURANTS")
    assert (offered.words[0], offered.meaning) == ("essence", "CARBURANTS (Nature)")
    offered.save(engine.theme, "essence")
    assert glossary_of(engine.theme).terms["essence"].where == {"Nature": ["CARBURANTS"]}
    assert note(run, "filter", value="CARBURANTS") is None and note(run, "period", value="2024") is None

    run = asked(engine, ON_REPAIRS, "combien d'entretien ?")
    assert note(run, "filter", value="CARBURANTS") is None
    run = asked(engine, ON_REPAIRS, "combien de fonctionnement ?")
    note(run, "filter", column="Sens", value="F").save(engine.theme, "fonctionnement")
    assert "Sens F (fonctionnement)" in engine.revise(run.id, "filter", column="Sens", value="F").answer


def test_a_changed_reading_is_approved_for_its_question(engine):
    run = engine.revise(engine.ask(QUESTION).id, "filter", value="CARBURANTS")
    engine.theme.remove("plans/spending.yaml")
    lesson = engine.approve(run.id)
    assert "CARBURANTS" in lesson.entry.select and lesson.plan
    assert [engine.ask(question).value for question in (QUESTION, "combien d'essence en 2024 ?")] == [140, 1000]


def test_a_picked_query_is_changed_noted_and_learned_like_any_other(engine, monkeypatch):
    def choice(nature):
        select = ON_REPAIRS.replace("ENTRETIEN", nature)
        result = engine.call_tool("table_query", table="depenses", select=select, period="2025")
        return Choice(label=nature, answer=result["text"], value=result["value"], queries=[result["query"]])

    def answer(parts, context, strategy):
        context.emit(Routed(route=Route(kind="tool", stage="query", reason="")))
        return Finished(stop="needs_input", answer="?", choices=[choice("ENTRETIEN"), choice("CARBURANTS")])

    engine.theme.remove("plans/spending.yaml")
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "answer", answer)
        engine.ask(QUESTION, "c")
    run = engine.ask("2", "c")
    assert offered_note(run, engine.store, engine.theme).meaning == "CARBURANTS (Nature)"
    assert engine.revise(run.id, "period", remove=True).value == 1140
    engine.learn_plan(run.id, "fuel")
    assert engine.ask("combien d'essence en 2024 ?").value == 1000
