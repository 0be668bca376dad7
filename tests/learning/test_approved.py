from datetime import date, timedelta

import pytest
from scripted_model import Reply

from aiguillage import AiguillageError, ChatEngine, Response, cure, find_failure, renew, review_queue, score, withdraw
from aiguillage.lab.cases import Case, theme_cases
from aiguillage.models.embedder import load_embedder
from aiguillage.tracks.approved.same_question import Leeway, asked, likeness

YEAR = date.today().year - 1
RULES = f"""\
    # Règlement des Tilleuls

    En vigueur le 1er mars {YEAR}.

    ## Accès

    Une télécommande de parking perdue est facturée 58 €. Un badge perdu est facturé 21 €.

    ## Bruit

    Les travaux bruyants sont permis le samedi de 9 h à 12 h.
"""
OFFICE = {
    "documents/reglement.md": RULES,
    "documents/ascenseur.md": "# Ascenseur\n\nL'ascenseur est entretenu par Halbrook, qui passe toutes les 6 semaines.",
    "tables/factures.csv": f"Date;Fournisseur;Qté;Montant\n15/03/{YEAR};Halbrook;1;100\n20/04/{YEAR};Halbrook;2;200\n"
    f"22/04/{YEAR};Gasquerel;3;40\n",
}
REMOTE, ANSWER = "Combien coûte une télécommande de parking aux Tilleuls ?", "Une télécommande est facturée 58 €."
OF_HALBROOK = "SELECT sum(qte) FROM t WHERE fournisseur = 'Halbrook'"
SPENT = f"combien on a dépensé chez Halbrook en mars {YEAR} ?"


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(OFFICE))


@pytest.fixture
def taught(engine, model):
    model.says("Réponse : Elle coûte 21 €.")
    engine.approve(engine.ask(REMOTE).id, answer=ANSWER)
    return engine


def is_approved(engine, question):
    return engine.detect_tool_and_plan(question).stage == "approved"


def write(engine, name, text):
    (engine.theme.folder / name).write_text(text, encoding="utf-8")


def test_the_same_question_in_other_words_or_in_english_costs_no_call_and_cites_the_passage(taught):
    taught.define("bip", "télécommande")
    french = [
        "combien coute une telecommande de parking aux tilleuls",
        "Bonjour, prix d'un bip de parking aux Tilleuls ?",
    ]
    runs = [taught.ask(question) for question in [*french, "How much does a parking remote cost at Les Tilleuls?"]]
    assert [run.answer for run in runs[:2]] == [f"{ANSWER}\n\nRéponse approuvée."] * 2
    assert score(Case(question="?", number=58, language="en"), Response.of(runs[2])).correct
    cited = {(run.sources[0].source, run.sources[0].support, run.cost.model_calls) for run in runs}
    assert cited == {("reglement.md", "Une télécommande de parking perdue est facturée 58 €.", 0)}


def test_a_wording_in_doubt_gets_it_only_if_the_model_is_sure(taught, model):
    question = "Mon voisin demande combien coûte une télécommande de parking neuve aux Tilleuls"
    model.says(Reply("Yes", odds={"Yes": 0.99, "No": 0.01}))
    run = taught.ask(question)
    assert (run.route.stage, run.cost.model_calls) == ("approved", 1) and run.answer.startswith(ANSWER)
    model.says(Reply("Yes", odds={"Yes": 0.7, "No": 0.3}), "NOT FOUND")
    assert taught.ask(question).stop == "not_found"


def test_no_near_question_gets_it(taught):
    near = [
        "Combien coûte un badge de parking aux Tilleuls ?",
        "Combien coûte une place de parking aux Tilleuls ?",
        "Combien coûte une télécommande de parking à Mirabelle ?",
        "Combien coûtent 3 télécommandes de parking aux Tilleuls ?",
        "Combien coûtait une télécommande de parking aux Tilleuls en 2019 ?",
        "Combien coûte HT une télécommande de parking aux Tilleuls ?",
        "Où trouver une télécommande de parking aux Tilleuls ?",
        "Combien coûte un parking sans télécommande aux Tilleuls ?",
        "Combien coûte le parking aux Tilleuls ?",
        "How much does a parking badge cost at Les Tilleuls?",
    ]
    assert [question for question in near if is_approved(taught, question)] == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("prix du trajet de Leeds à York", "prix du trajet de York à Leeds"),
        ("how much from Leeds to York?", "combien de York à Leeds ?"),
        ("prix de 3 badges et 2 clés", "prix de 3 clés et 2 badges"),
        ("quel est le code de l'escalier A ?", "quel est le code de l'escalier B ?"),
        ("Are dogs allowed in the office?", "les chiens sont interdits au bureau ?"),
        ("peut-on percer le samedi ?", "ne peut-on pas percer le samedi ?"),
        ("combien de vis ? (le nombre, pas le prix)", "combien de vis ? (le prix, pas le nombre)"),
        ("peut-on percer le samedi ?", "can we drill on Sunday?"),
    ],
)
def test_the_same_words_may_ask_another_thing(old, new):
    assert likeness(asked(old, date.today()), asked(new, date.today()), Leeway(), load_embedder) == "other"


def test_a_word_in_anothers_place_is_not_left_to_the_model():
    old, new = (
        asked(f"where do we leave the {thing} during the works?", date.today()) for thing in ("keys", "parcels")
    )
    assert likeness(old, new, Leeway(telling="In the hall."), load_embedder) == "other"


def test_this_month_is_another_period_once_it_is_over(taught):
    long_ago = date.today() - timedelta(days=70)
    text = taught.theme.read("approved.yaml").replace("aux Tilleuls ?", "ce mois-ci ?")
    taught.theme.save("approved.yaml", text)
    assert is_approved(taught, "Combien coûte une télécommande de parking ce mois-ci ?")
    taught.theme.save("approved.yaml", text.replace(f"{date.today()}", f"{long_ago}"))
    assert not is_approved(taught, "Combien coûte une télécommande de parking ce mois-ci ?")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (
            lambda e: write(e, "documents/reglement.md", e.theme.read("documents/reglement.md").replace("58", "64")),
            "changed",
        ),
        (lambda e: e.knowledge.remove("reglement.md"), "gone"),
        (lambda e: e.knowledge.correct("reglement.md", archived=True), "no longer in force"),
        (
            lambda e: write(e, "documents/note.md", "# Note\n\nLa télécommande de parking des Tilleuls passe à 64 €."),
            "note.md",
        ),
    ],
)
def test_it_is_withheld_and_returns_to_the_queue_when_its_ground_moves(taught, change, why):
    change(taught)
    assert not is_approved(taught, REMOTE) and not is_approved(
        taught, "prix d'une télécommande de parking aux Tilleuls"
    )
    item = review_queue(taught.theme)[0].lead
    assert (item.reason, item.question, item.answer) == ("withheld", REMOTE, ANSWER) and why in item.why


def test_a_change_on_another_subject_leaves_it_and_a_withheld_one_can_be_renewed(taught):
    write(taught, "documents/jardin.md", "# Jardin\n\nLa pelouse est tondue le mardi.")
    write(taught, "documents/reglement.md", taught.theme.read("documents/reglement.md").replace("12 h", "13 h"))
    assert is_approved(taught, REMOTE)
    write(taught, "documents/reglement.md", taught.theme.read("documents/reglement.md").replace("58", "64"))
    assert renew(taught, REMOTE, "64 €.").case.number == 64
    assert taught.ask(REMOTE).answer.startswith("64 €.") and review_queue(taught.theme) == []
    withdraw(taught.theme, REMOTE)
    assert not is_approved(taught, REMOTE)


def test_an_answer_that_no_passage_holds_gives_way_to_a_document(engine, model):
    model.says("NOT FOUND")
    run = engine.ask(question := "Quel est le code du local à vélos des Tilleuls ?")
    assert find_failure(engine, run.id, "4417").stage == "no_passage"
    assert cure(engine, run.id, "4417").run.sources == [] and is_approved(engine, question)
    write(engine, "documents/velos.md", "# Vélos\n\nLe code du local à vélos est 9902.")
    assert not is_approved(engine, question)


def test_a_runs_own_answer_is_approved_without_its_warning_and_a_follow_up_goes_on(engine, model):
    model.samples(
        *["Réponse : Elle est facturée 58 €.", "NOT FOUND"], *["Réponse : Elle est facturée 58 €."] * 5, "NOT FOUND"
    )
    run = engine.ask(REMOTE)
    assert "À vérifier" in run.answer
    engine.approve(run.id)
    assert engine.ask(REMOTE, "talk").answer == "Elle est facturée 58 €.\n\nRéponse approuvée."
    model.says("Combien coûte un badge aux Tilleuls ?", "Réponse : Un badge est facturé 21 €.")
    assert "21 €" in engine.ask("et un badge ?", "talk").answer


def test_one_click_cures_a_thumb_down_asks_again_and_saves_a_case(engine, model):
    model.says("Réponse : Elle coûte 21 €.", "NOT FOUND")
    run = engine.ask(REMOTE)
    engine.ask(REMOTE.lower())
    engine.store.rate(run.id, False, ANSWER)
    assert find_failure(engine, run.id, ANSWER).stage == "misread"
    cured = cure(engine, run.id)
    assert (cured.run.cost.model_calls, review_queue(engine.theme)) == (0, [])
    assert [(case.number, case.sources) for case in theme_cases(engine.theme)] == [(58, ["reglement.md"])]


def test_the_other_stages_are_told_apart(engine, model):
    write(engine, "theme.yaml", "retrieval: {budget_tokens: 20}")
    model.says("NOT FOUND", OF_HALBROOK)
    unsent, query, look_up = (engine.ask(one) for one in (REMOTE, SPENT, "montant de Gasquerel"))
    assert find_failure(engine, unsent.id, "Halbrook passe toutes les 6 semaines.").stage == "not_sent"
    assert find_failure(engine, query.id, "100 €").stage == "wrong_query"
    assert find_failure(engine, query.id, "Halbrook passe toutes les 6 semaines.").stage == "wrong_track"
    assert find_failure(engine, look_up.id).table == "factures"


def test_a_corrected_query_follows_the_period_the_next_export_and_is_an_example(engine, model):
    model.says(OF_HALBROOK)
    select = "SELECT SUM(montant) FROM factures WHERE fournisseur = 'Halbrook'"
    cured = cure(engine, engine.ask(SPENT).id, query=select)
    assert (cured.run.value, cured.case.query, cured.case.number) == (100, select, None)
    assert engine.ask(f"Chez Halbrook, on a dépensé combien en avril {YEAR} ?").value == 200
    model.says("SELECT sum(montant) FROM t WHERE fournisseur = 'Gasquerel'")
    assert engine.ask(f"combien on a dépensé chez Gasquerel en avril {YEAR} ?").value == 40
    assert f"Its approved query: {select}" in model.prompt()
    (engine.theme.folder / "tables/factures.csv").rename(engine.theme.folder / "tables/export.csv")
    assert engine.ask(SPENT).value == 100
    write(engine, "tables/export.csv", "a,b\n1,2\n")
    assert [group.lead.is_query for group in review_queue(engine.theme)] == [True]


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({}, "no answer to approve"),
        ({"answer": "58 €", "source": "reglemnt.md"}, "Did you mean 'reglement.md'"),
        ({"query": "DROP TABLE factures"}, "Only one SELECT"),
        ({"query": "SELECT 1 FROM factures", "answer": "1"}, "Keep one"),
    ],
)
def test_what_cannot_be_approved_is_refused_and_nothing_is_saved(engine, model, given, error):
    model.says("NOT FOUND")
    with pytest.raises(AiguillageError, match=error):
        engine.approve(engine.ask(REMOTE).id, **given)
    assert engine.theme.read("approved.yaml") is None


def test_a_query_with_dates_of_its_own_serves_no_other_period(engine, model):
    model.says(OF_HALBROOK)
    engine.approve(engine.ask(SPENT).id, query=f"SELECT sum(montant) FROM factures WHERE date < '{YEAR}-04-01'")
    assert [engine.detect_tool_and_plan(one).kind for one in (SPENT, SPENT.replace("mars", "avril"))] == [
        "direct",
        "tool",
    ]


def test_a_fragment_of_a_conversation_is_not_approved(engine):
    engine.ask("TVA à 20 % sur 450 € HT", "talk")
    with pytest.raises(AiguillageError, match="Ask it in full"):
        engine.approve(engine.ask("et à 10 % ?", "talk").id)


def test_a_french_answer_has_its_notes_in_french(make_theme):
    export = "Date;Lot;Montant\n01/02/2025;A;5\n02/03/2025;B;6\n"
    run = ChatEngine(make_theme({"tables/a.csv": export, "tables/b.csv": export})).ask("total du montant en mars 2025")
    assert "mêmes colonnes" in run.answer and "jour en premier" in run.answer
    assert score(Case(question="?", number=6, language="fr"), Response.of(run)).correct


def test_a_query_corrected_on_a_follow_up_keeps_its_period_and_a_withdrawn_one_takes_its_plan(engine, model):
    model.says(OF_HALBROOK)
    first = engine.ask(SPENT, "talk")
    select = "SELECT SUM(montant) FROM factures WHERE fournisseur = 'Halbrook'"
    cured = cure(engine, engine.ask("et en avril ?", "talk").id, query=select)
    assert (cured.state, cured.run.value, cured.case.number) == ("cured", 200, 200)
    plan = engine.approve(first.id).plan.name
    withdraw(engine.theme, SPENT)
    assert plan not in engine.plans.parsed and engine.theme.bin.entries()[0].file == f"plans/{plan}.yaml"


def test_a_looser_wording_goes_to_the_model_and_another_thing_does_not(engine, model):
    model.says("NOT FOUND")
    question = "un locataire des Tilleuls demande s'il a le droit de faire des travaux bruyants le samedi"
    engine.approve(engine.ask(question).id, "Oui, de 9 h à 12 h.")
    loose = engine.detect_tool_and_plan("Les travaux bruyants sont-ils autorisés le samedi aux Tilleuls ?")
    assert (loose.stage, loose.kind) == ("approved", "tool")
    assert not is_approved(engine, "Les barbecues sont-ils autorisés le samedi aux Tilleuls ?")


def test_a_query_serves_a_shorter_wording_that_names_all_its_conditions(engine, model):
    model.says(OF_HALBROOK)
    run = engine.ask("ma collègue demande combien on a dépensé chez Halbrook")
    engine.approve(run.id, query="SELECT sum(montant) FROM factures WHERE fournisseur = 'Halbrook'")
    assert engine.ask("combien on a dépensé chez Halbrook ?").value == 300
    engine.approve(run.id, query="SELECT sum(montant) FROM factures WHERE fournisseur = 'Halbrook' AND qte > 1")
    assert "approved_for" not in engine.detect_tool_and_plan("combien on a dépensé chez Halbrook ?").slots
