"""Dates read from a document's text, its versions, and what amends it."""

import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.lab.diagnosis import theme_problems

RULES = """\
# Règlement de la résidence Bellevue{edition}

{dated}

## Accès

Tout badge de remplacement est délivré contre paiement de {price} €. Toute perte est signalée sans délai au gardien.

## Tranquillité

Aucun bruit de nature à troubler le voisinage n'est toléré entre 22 h et 7 h. Les travaux sont interdits le dimanche.
"""
BADGE = "Combien coûte un badge de remplacement ?"


def rules(price, dated, edition=""):
    return RULES.format(price=price, dated=dated, edition=edition)


@pytest.fixture
def engine(make_theme):
    files = {
        "documents/definitif.md": rules(18, "Applicable à compter du 1er juin 2021."),
        "documents/copie (2).md": rules(26, "Adopté le 24 avril 2025, applicable à compter du 1er juin 2025.", " v2"),
        "documents/projet.md": rules(99, "En vigueur le 01/01/2099."),
    }
    return ChatEngine(make_theme(files))


def sources(engine, question):
    return {passage.source for passage in engine.knowledge.retrieve(question)}


@pytest.mark.parametrize(
    ("text", "date", "until"),
    [
        ("# Tarifs\n\nPériode : du 1er juillet 2026 au 30 juin 2027.", "2026-07-01", "2027-06-30"),
        (
            "# Policy\n\nIssued 2 Feb 2025. Effective from March 3, 2025, valid until 31/12/2025.",
            "2025-03-03",
            "2025-12-31",
        ),
        ("# Guide\n\nRevision 3, February 2026", "2026-02", ""),
        ("# Tarifs 2024\n\nLe badge coûte 2000 €.", "2024", ""),
        ("# Bail\n\n" + "Le preneur entretient les lieux. " * 40 + "\n\nFait à Lyon, le 4 mai 2023.", "2023-05-04", ""),
        ("Napoléon est né le 15 août 1769 à Ajaccio.", None, ""),
        ("# Note\n\nÀ compter du 31/02/2025, rien ne change.", None, ""),
    ],
)
def test_a_documents_own_dates_are_read(make_theme, text, date, until):
    engine = ChatEngine(make_theme({"documents/a.md": text, "theme.yaml": "retrieval: {embedder: none}"}))
    engine.ingest()
    (file,) = engine.knowledge.files()
    assert (file.date if file.dated else None, file.until) == (date, until)


def test_an_ingest_names_the_versions_and_the_one_in_force(engine):
    assert "definitif.md (2021-06-01), copie (2).md (2025-06-01)" in (report := str(engine.ingest()))
    assert "In force: copie (2).md." in report
    assert [file.standing for file in engine.knowledge.files()] == ["current", "superseded", "upcoming"]


@pytest.mark.parametrize(
    ("when", "expected"),
    [("", {"copie (2).md"}), ("en 2023", {"definitif.md"}), ("en 2025", {"definitif.md", "copie (2).md"})],
)
def test_the_current_version_wins_unless_a_period_is_named(engine, when, expected):
    assert sources(engine, f"Combien coûte un badge de remplacement {when} ?") == expected


def test_the_answer_says_when_another_version_differs(engine, model):
    model.says("26 €.", "À partir de 22 h.")
    run = engine.ask(BADGE)
    assert "autre version" in run.answer and "18 €" in run.sources[0].differing["definitif.md"]
    assert "18 €" not in model.prompt()
    assert engine.ask("À partir de quelle heure le bruit est-il interdit ?").answer == "À partir de 22 h."


def test_the_user_corrects_a_date_or_archives_a_document(engine):
    engine.knowledge.correct("definitif.md", date="1er janvier 2026")
    assert sources(engine, BADGE) == {"definitif.md"}
    engine.knowledge.correct("definitif.md", archived=True)
    assert sources(engine, "Combien coûtait un badge de remplacement en 2023 ?").isdisjoint({"definitif.md"})
    with pytest.raises(AiguillageError, match="not a date"):
        engine.knowledge.correct("definitif.md", date="hier")
    engine.knowledge.correct("definitif.md")
    assert engine.theme.config.documents == {}


def test_a_correction_for_a_file_that_is_not_there_is_reported(make_theme):
    engine = ChatEngine(make_theme({"theme.yaml": "documents: {ancien.pdf: {archived: true}}"}))
    assert "'ancien.pdf'" in theme_problems(engine)[0]


def test_undated_versions_are_both_read_and_the_doubt_is_said(make_theme, model):
    engine = ChatEngine(make_theme({"documents/a.md": rules(18, ""), "documents/b.md": rules(26, "")}))
    assert "cannot be told" in str(engine.ingest())
    model.says("26 €.")
    assert "autre version" in engine.ask(BADGE).answer and "18 €" in model.prompt()


def test_the_same_text_for_another_site_or_person_is_no_version(make_theme):
    files = {
        "documents/a.md": rules(18, "Signé le 3 mai 2021 par Mme Kerbrat."),
        "documents/b.md": rules(26, "Signé le 3 mai 2024 par M. Diallo."),
        "documents/c.md": rules(31, "Signé le 3 mai 2019.").replace("Bellevue", "Montfleuri"),
    }
    engine = ChatEngine(make_theme(files))
    assert sources(engine, BADGE) == {"a.md", "b.md", "c.md"}
    assert sources(engine, "Combien coûte un badge pour Mme Kerbrat ?") == {"a.md"}


@pytest.mark.parametrize(
    ("reply", "note"), [("63 €.", "modifie un plus ancien"), ("55 €.", "chiffre qu'un texte plus récent modifie")]
)
def test_an_amendment_is_read_after_what_it_amends(make_theme, model, reply, note):
    files = {
        "documents/parking.md": "# Stationnement\n\nArrêté le 3 octobre 2023.\n\n## Redevance\n\n"
        "La redevance d'une place de parking est de 55 € par mois et par emplacement.",
        "documents/pv.md": "# Assemblée du 11 juin 2026\n\n"
        "La redevance fixée le 3 octobre 2023 est portée à 63 € par emplacement.",
    }
    model.says(reply)
    run = ChatEngine(make_theme(files)).ask("Combien coûte une place de parking par mois ?")
    assert model.prompt().index("55 €") < model.prompt().index("amends the above") < model.prompt().index("63 €")
    assert note in run.answer


def on_letterhead(text):
    return f"# Cabinet Morvan\n\n4 rue du Port, 29200 Brest | accueil@example.org\n\n{text.replace('# ', '## ')}"


def test_a_letterhead_is_no_title(make_theme):
    files = {
        "documents/old.md": rules(18, "Applicable à compter du 1er juin 2021."),
        "documents/new.md": on_letterhead(rules(26, "Applicable à compter du 1er juin 2025.")),
        "documents/note.md": on_letterhead("# Note au gardien\n\nLe 2 mars 2026. Toute perte de badge est notée."),
    }
    engine = ChatEngine(make_theme(files))
    passages = engine.knowledge.retrieve(BADGE)
    assert {passage.title for passage in passages} <= {"Règlement de la résidence Bellevue", "Note au gardien"}
    assert "new.md" in sources(engine, BADGE) and "old.md" not in sources(engine, BADGE)
    assert not any(passage.amends for passage in passages)


def test_an_amendment_that_names_a_document_in_short_brings_the_rule_that_it_amends(make_theme):
    files = {
        "documents/rates.md": "# Schedule of Rates and Other Charges\n\nFrom 1 April 2025.\n\n## Extras\n\n"
        "The first two hours are free. Detention then accrues at £42 per hour.",
        "documents/minutes.md": "# Board minutes\n\n3 June 2026.\n\n## Waiting at customers\n\n"
        "Drivers wait too long. Detention in the Schedule of Rates goes up to £48 per hour.",
    }
    passages = ChatEngine(make_theme(files)).knowledge.retrieve("What if drivers wait too long at customers?")
    assert [(each.source, each.amends) for each in passages[:2]] == [("rates.md", ""), ("minutes.md", "rates.md")]
