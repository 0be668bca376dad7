import pytest

from aiguillage.documents import indexer
from aiguillage.documents.base import knowledge_base
from aiguillage.documents.procedures import asks_how
from aiguillage.errors import ModelUnavailable
from aiguillage.language.text import estimate_tokens
from aiguillage.runs.context import RunContext
from aiguillage.theme import load_theme
from aiguillage.tools.toolbox import Toolbox

STEPS = """Comptez dix minutes.

1. Coupez **le courant** au tableau.
2. Retirez le capot,
   puis le filtre.
3. Rincez le filtre à l'eau tiède.

Ne le séchez jamais au soleil."""
DOCUMENTS = {
    "documents/rh/contrat.md": """
        # Contrat de travail

        ## Démission

        La démission se donne par écrit. Le préavis est de trois mois pour les cadres.
        Le badge est rendu le dernier jour.

        ## Locaux

        Les factures d'électricité sont réglées par le siège. Le parking ferme à 21 h.
        """,
    "documents/hotte.md": f"# Hotte\n\n## Nettoyer le filtre de la hotte\n\n{STEPS}\n\n## Bruit\n\nElle émet 52 dB.",
    "documents/cantine.md": "# Cantine\n\n| Plat | Prix | Jour |\n|---|---|---|\n"
    + "| Couscous | 7 € | lundi |\n| Choucroute | 8 € | mardi |\n| Ratatouille | 6 € | jeudi |\n",
    "documents/pets.txt": "Dogs are allowed in the office on Fridays. They must stay on a leash.",
}


@pytest.fixture
def knowledge(make_theme):
    return knowledge_base(load_theme(make_theme(DOCUMENTS)))


def test_a_search_indexes_on_first_use_and_says_where_it_found(knowledge):
    best, second = knowledge.search("préavis", k=2)
    assert (best.source, best.heading) == ("rh/contrat.md", "Contrat de travail > Démission")
    assert best.score > second.score
    assert best.date.startswith("20")
    assert "trois mois" in knowledge.path(best.source).read_text(encoding="utf-8")


@pytest.mark.parametrize("query", ["ELECTRICITE", "facture", "factuures", 'facture" OR (NEAR *'])
def test_keywords_alone_forgive_accents_endings_slips_and_syntax(make_theme, query):
    theme = load_theme(make_theme({**DOCUMENTS, "theme.yaml": "retrieval: {embedder: none}"}))
    assert "électricité" in knowledge_base(theme).search(query)[0].text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Quel est le préavis des cadres ?", "trois mois"),
        ("Who pays the electricity bills?", "par le siège"),
        ("Les chiens sont-ils autorisés au bureau ?", "on Fridays"),
    ],
)
def test_the_best_passage_comes_first_and_whole_in_either_language(knowledge, question, expected):
    passage = knowledge.retrieve(question)[0]
    assert expected in passage.excerpt
    assert passage.excerpt == passage.text
    assert knowledge.evidence(question).relevant


@pytest.mark.parametrize(
    ("question", "row"),
    [("What does the city room cost?", "Chambre ville | 80 €"), ("What does the garden room cost?", "jardin | 95 €")],
)
def test_a_row_is_found_by_its_name_in_the_other_language(make_theme, question, row):
    rates = "# Les prix de nos chambres\n\n| Chambre | Prix |\n|---|---|\n"
    rows = "| Chambre ville | 80 € |\n| Chambre jardin | 95 € |\n| Chambre mer | 120 € |\n"
    knowledge = knowledge_base(load_theme(make_theme({**DOCUMENTS, "documents/prix.md": rates + rows})))
    excerpt = knowledge.retrieve(question)[0].excerpt
    assert row in excerpt


def test_the_budget_keeps_the_sentence_that_matters(knowledge):
    (passage,) = knowledge.retrieve("Quel est le préavis des cadres ?", budget_tokens=30)
    assert "Le préavis est de trois mois pour les cadres." in passage.excerpt
    assert estimate_tokens(passage.excerpt) <= 30


def test_a_row_comes_with_its_header(knowledge):
    excerpt = knowledge.retrieve("Prix de la choucroute ?", budget_tokens=12)[0].excerpt
    assert excerpt == "Plat | Prix | Jour\nChoucroute | 8 € | mardi"


def test_a_procedure_is_given_whole_and_only_when_asked_how(knowledge):
    (passage,) = knowledge.retrieve("Comment nettoyer le filtre de la hotte ?", budget_tokens=20)
    assert (passage.procedure, passage.text) == (True, STEPS)
    assert not knowledge.retrieve("Combien de temps pour nettoyer le filtre de la hotte ?")[0].procedure


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How do I reset it?", True),
        ("Comment puis-je m'inscrire ?", True),
        ("Que faire en cas de fuite ?", True),
        ("Quelles sont les étapes de l'inscription ?", True),
        ("Comment s'appelle le directeur ?", False),
        ("How long do I wait?", False),
        ("Combien d'étapes pour le montage ?", False),
    ],
)
def test_what_asks_how(question, expected):
    assert asks_how(question) == expected


@pytest.mark.parametrize("question", ["What is the capital of Peru?", "", "?!", "\ud800"])
def test_nothing_is_retrieved_off_topic(knowledge, question):
    assert not knowledge.evidence(question).relevant
    assert knowledge.retrieve(question) == []


def test_search_goes_on_without_the_reranker_and_says_so(knowledge, monkeypatch):
    def unavailable(name):
        raise ModelUnavailable("Cannot download it.")

    monkeypatch.setattr(indexer, "load_reranker", unavailable)
    assert "not reranked" in str(knowledge.ingest())
    assert "trois mois" in knowledge.retrieve("Quel est le préavis des cadres ?")[0].text


def test_the_second_embedder_finds_a_passage_that_shares_no_word_with_the_question(knowledge):
    hits = knowledge.searcher.search("je peux amener mon toutou au boulot ?")[1]
    assert max(hits, key=lambda hit: hit.closeness).passage.file.source == "pets.txt"


def test_search_goes_on_without_the_second_embedder_and_takes_it_up_later(knowledge):
    knowledge.theme.edit_config(lambda config: config.update(retrieval={"second_embedder": "absent"}))
    report = knowledge.ingest()
    assert "found less well" in str(report) and not report.embedder_problem
    assert "trois mois" in knowledge.retrieve("Quel est le préavis des cadres ?")[0].text
    knowledge.theme.edit_config(lambda config: config.update(retrieval={}))
    assert knowledge.ingest().reranker_problem == ""
    assert all(hit.closeness is not None for hit in knowledge.searcher.search("préavis")[1])


def test_a_theme_of_one_line(make_theme):
    knowledge = knowledge_base(load_theme(make_theme({"documents/a.txt": "Le code du portail est 4812."})))
    assert knowledge.evidence("Quel est le code du portail ?").relevant
    assert not knowledge.evidence("Quel est le plus long fleuve d'Asie ?").relevant


def test_rag_search_gives_passages_and_none_without_documents(knowledge, make_theme):
    def rag_search(theme):
        return Toolbox(theme).call(RunContext("?"), "rag_search", {"query": "préavis des cadres"})["passages"]

    assert rag_search(knowledge.theme) == [one.model_dump() for one in knowledge.retrieve("préavis des cadres")]
    assert rag_search(knowledge.theme)[0]["source"] == "rh/contrat.md"
    assert rag_search(load_theme(make_theme(name="bare"))) == []
