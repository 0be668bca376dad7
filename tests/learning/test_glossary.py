import pytest

from aiguillage import AiguillageError, ChatEngine, theme_problems
from aiguillage.theme.glossary import parse_glossary

OFFICE = {
    "documents/acces.md": "# Accès\n\nUne télécommande perdue est facturée 58 €.",
    "documents/chiens.md": "# Animaux\n\nLes chiens sont tenus en laisse.",
    "tables/contrats.csv": "Client;Statut;Montant HT\nAubry;En cours;100\nBlot;Résilié;20\nCaze;En cours;3\n",
    "tables/devis.csv": "Prospect;Montant HT\nDuc;7000\nEven;900\n",
}


@pytest.fixture
def engine(make_theme):
    return ChatEngine(make_theme(OFFICE))


def test_a_word_serves_the_search_and_the_prompt_and_no_other_entry_is_sent(engine, model):
    engine.define("bip", "télécommande")
    engine.define("toutou", "chien")
    model.says("Réponse : Il est facturé 58 €.")
    run = engine.ask("c'est combien les bips ?")
    assert (run.stop, run.sources[0].source) == ("answered", "acces.md")
    assert "bips (télécommande) ?" in model.prompt() and "toutou" not in model.prompt()


def test_a_column_and_a_filter_are_linked_with_no_call(engine):
    engine.define("CA", table="contrats", column="Montant HT")
    engine.define("actif", table="contrats", where={"Statut": "En cours"})
    assert [engine.ask(question).value for question in ("total du CA", "total du CA des actifs ?")] == [123, 103]
    assert engine.ask("CA de Blot ?").value == 20


def test_a_term_serves_routing(engine):
    engine.define("taxe maison", "TVA")
    assert engine.ask("taxe maison sur 100 €").route.plan == "tva"


@pytest.mark.parametrize(
    ("question", "read"),
    [
        ("ça fait quel CA ? ca va", "ça fait quel ventes ? ca va"),
        ("un bip de parking, un bip de cave", "un bip de parking, un bip de cave"),
        ("le grand livre des ACTIVES", "le comptes des en cours"),
        ("un bipède", "un bipède"),
    ],
)
def test_terms_are_whole_words_and_the_longest_wins(question, read):
    text = "terms: {CA: ventes, bip: bip de parking, grand: large, grand livre: comptes, actif | active: en cours}"
    assert parse_glossary(text).replaced(question) == read


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({}, "Say what 'x' means"),
        ({"table": "contrats", "column": "Montent"}, "Montant HT"),
        ({"table": "contrats", "where": {"Statut": "En cour"}}, "Did you mean 'En cours'"),
    ],
)
def test_a_faulty_meaning_is_refused_and_nothing_is_saved(engine, given, error):
    with pytest.raises(AiguillageError, match=error):
        engine.define("x", **given)
    assert engine.theme.read("glossary.yaml") is None


def test_the_file_keeps_its_comments_and_theme_check_finds_what_is_gone(engine):
    engine.theme.save("glossary.yaml", "# Ours\nterms:\n  Bip: clé\n  CA: {table: ventes, column: total}\n")
    engine.define("bip", "télécommande")
    assert engine.theme.read("glossary.yaml").startswith("# Ours\nterms:\n  Bip: télécommande\n")
    assert any("glossary.yaml, 'CA': No table is named 'ventes'" in problem for problem in theme_problems(engine))


def test_synonyms_in_the_settings_are_sent_to_the_glossary(make_theme):
    with pytest.raises(AiguillageError, match=r"belongs in glossary\.yaml"):
        ChatEngine(make_theme({"theme.yaml": "synonyms:\n  bip: télécommande\n"}))
