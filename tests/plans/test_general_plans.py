import pytest

from aiguillage import ChatEngine
from aiguillage.routing.check import check_plans
from aiguillage.runs.events import ToolFinished


def plain(text):
    return text.replace("\u202f", " ")


def test_the_general_plans_pass_their_own_tests():
    assert check_plans(ChatEngine("general").router) == []


@pytest.mark.parametrize(
    ("question", "plan", "value", "shown"),
    [
        ("2+2", "calcul", 4, "2 + 2 = 4"),
        ("Quel est le prix TTC de 1 250,50 € HT à 5,5 % ?", "tva", 1319.28, "Lu : 1 250,50 € HT, taux de 5,5 %"),
        ("120 € TTC en HT", "tva", 100, "Montant HT : 100,00 €."),
        ("How much VAT on 80 at 0%?", "tva", 0, "VAT: 0.00."),
        ("Moyenne de 1,5 ; 2,5 ; 4", "stats", pytest.approx(8 / 3), "Moyenne : 2,6667."),
        ("Statistiques de 12 ; 15 ; 14 ; 18", "stats", None, "4 valeurs (12 ; 15 ; 14 ; 18)"),
        ("Alerte sur 10 ; 11 ; 12 ; 13 ; 40", "alerte", None, "Alerte : la dernière valeur, 40"),
        ("Alerte sur 10 ; 11 ; 12 ; 13 ; 14", "alerte", None, "Pas d'alerte"),
        ("Are there outliers in 10, 11, 12, 13, 90, 15?", "outliers", None, "Outlier: 90."),
        ("Are there outliers in 10, 11, 12, 13, 14, 15?", "outliers", None, "No outlier"),
        ("Salut !", "greeting", None, "Bonjour"),
        ("Thanks a lot!", "thanks", None, "welcome"),
        ("Quels sont tes outils ?", "tool_list", None, "`tva_tool` : Calcule la TVA"),
    ],
)
def test_direct_answers(question, plan, value, shown):
    run = ChatEngine("general").ask(question)
    assert (run.route.plan, run.value, run.cost.model_calls) == (plan, value, 0)
    assert shown in plain(run.answer)


def test_the_themes_default_rate_is_used_and_stated(engine_with):
    engine = engine_with({"theme.yaml": "tools: {tva_tool: {defaults: {rate: 8.1}}}"})
    assumed, given = engine.ask("100 € HT en TTC"), engine.ask("100 € HT en TTC à 0 %")
    assert (assumed.value, given.value) == (108.1, 100)
    assert "8,1 %" in assumed.answer
    assert "par défaut" in assumed.answer
    assert "par défaut" not in given.answer


def test_statistics_come_with_their_object_and_their_trend():
    run = ChatEngine("general").ask("Statistiques de 2 ; 4 ; 6")
    assert (run.data["mean"], run.data["std"], run.data["slope"]) == (4, 2, 2)
    assert run.displays[0].trend == [2, 4, 6]


def test_the_alert_follows_the_statistics():
    run = ChatEngine("general").ask("Alerte sur 10 ; 11 ; 12 ; 13 ; 40")
    assert [call.tool for call in run.of_type(ToolFinished)] == ["stats_tool", "alerte_stats_tool"]
    assert run.displays[0].flagged == [4]


def test_the_tool_list_follows_the_registry(engine_with):
    toolkit = 'class ThemeToolKit:\n  def ring(self) -> str:\n    "Ring the bell."\n'
    engine = engine_with({"tools.py": toolkit, "theme.yaml": "tools: {tva_tool: {enabled: false}}"})
    answer = engine.ask("What function tools and query tool do you have available?").answer
    assert "`ring`: Ring the bell." in answer
    assert "rag_search" not in answer  # it has no documents
    assert "tva_tool" not in answer


@pytest.mark.parametrize(
    ("question", "shown", "value"),
    [
        ("Prix du vélo Aubrac ?", "vélo Aubrac – Prix : 1 290,50 €.", 1290.5),
        ("Couleur du vélo Aubrac ?", "vélo Aubrac – Couleur : vert.", None),
        ("Poids du vélo Aubrac ?", "vélo Aubrac – Poids (kg) : 9,5.", 9.5),
        ("Prix du vélo Causse ?", "est vide", None),
    ],
)
def test_one_cell_is_worded_with_its_unit(engine_with, question, shown, value):
    table = "Nom;Prix;Couleur;poids_kg\nvélo Aubrac;1 290,50 €;vert;9,5\nvélo Causse;;bleu;11\nLarzac;800 €;noir;8\n"
    run = engine_with({"tables/catalogue.csv": table}).ask(question)
    assert (run.route.plan, run.value) == ("table_lookup", value)
    assert shown in plain(run.answer)


LEAVE = {"documents/conges.md": "# Congés\n\nLe préavis de démission est de trois mois pour les cadres.\n"}


@pytest.mark.parametrize(
    "files", [{}, {"plans/rag.yaml": "broken: ["}, {"prompts/rag_summary.txt": "Résume : {passages}"}]
)
def test_a_document_question_costs_one_call(engine_with, model, files):
    model.says("Le préavis de démission est de trois mois.")
    run = engine_with(LEAVE | files).ask("Quel est le préavis de démission pour les cadres ?")
    calls = 1 if "prompts/rag_summary.txt" in files else 2  # a reading has its one-token check
    assert (run.route.kind, run.cost.model_calls, run.sources[0].source) == ("tool", calls, "conges.md")
