import pytest

from aiguillage import ChatEngine
from aiguillage.errors import AiguillageError
from aiguillage.lab.case_files import uploaded_cases
from aiguillage.lab.cases import Case, save_cases, theme_cases
from aiguillage.lab.saved_answers import case_from_run
from aiguillage.lab.scoring import Response, score
from aiguillage.theme import load_theme

CASES = [Case(question="Prix du vélo, TTC ?", number=1250.5), Case(question="Qui ?", contains=["Maëlle", "Tom"])]


@pytest.mark.parametrize(
    "content",
    [
        'question,number,contains\n"Prix du vélo, TTC ?",1250.5,\nQui ?,,Maëlle; Tom\n'.encode(),
        "Mes cas\r\n\r\nQuestion;Réponse attendue;Notes\r\nPrix du vélo, TTC ?;1 250,50 €;\r\n"
        ';;\r\nQui ?;"Maëlle; Tom";à voir\r\n'.encode("cp1252"),
        "expected\tquestion\n1,250.50\tPrix du vélo, TTC ?\nMaëlle;Tom\tQui ?\n".encode("utf-16"),
    ],
)
def test_a_table_of_cases_reads_the_same_however_it_was_saved(content):
    assert uploaded_cases("cases.csv", content) == CASES


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "q,number\nx,1\n", "no column named 'question'"),
        ("a.csv", "question,numbr\nx,1\n", "Did you mean 'number'"),
        ("a.csv", "question,number\nx,1\ny,many\n", "line 3: 'many' is not one clear number"),
        ("a.csv", "question,number,contains\nx,n/a,Tom\n", "line 2: 'n/a' is no number"),
        ("a.yaml", "cases:\n  - {question: x, number: n/a, contains: Tom}\n", "'n/a' is not one clear number"),
        ("a.csv", "question;number\nx;1,250\n", "line 2: '1,250' is not one clear number"),
        ("a.csv", "question,number\nx,1\ny,\nz,2\n", "line 3: this case expects nothing"),
        ("a.csv", "question,number\nx,1\nx,2\n", "'x' 2 times"),
        ("a.yaml", "cases:\n  - question: x\n    numbr: 1\n", "line 3: unknown key 'numbr'"),
        ("a.yaml", "- question: x\n  number: 1\n", "must start with the line 'cases:'"),
        ("a.yaml", "format: 2\n", "Upgrade"),
    ],
)
def test_a_faulty_case_is_located(name, text, message):
    with pytest.raises(AiguillageError, match=message):
        uploaded_cases(name, text.encode())


def test_the_bundled_cases_cite_documents_that_exist():
    theme = load_theme("atelier")
    cited = {name.strip() for case in theme_cases(theme) for wanted in case.sources for name in wanted.split("|")}
    assert cited and cited <= set(theme.files("documents"))
    assert theme_cases(load_theme("general"))


def test_an_answer_becomes_a_case_and_a_correction_replaces_it(make_theme):
    engine = ChatEngine(make_theme({"cases.yaml": "# Mine\ncases:\n  - {question: 1+1, number: 2}\n"}))
    engine.ask("What is 18 plus 24?", "c")
    run = engine.ask("And times 3?", "c")
    save_cases(engine.theme, [case_from_run(run, engine.store)])
    assert theme_cases(engine.theme)[1] == Case(
        category="chat", before="What is 18 plus 24?", question=run.question, number=126
    )

    engine.store.rate(run.id, False)
    with pytest.raises(AiguillageError, match="Give the right answer"):
        case_from_run(run, engine.store)
    engine.store.rate(run.id, False, "It should be 90.")
    save_cases(engine.theme, [case_from_run(run, engine.store)])
    assert [case.number for case in theme_cases(engine.theme)] == [2, 90]
    assert engine.theme.read("cases.yaml").startswith("# Mine")
    assert case_from_run(run, engine.store, correction="Ask Maëlle Kerbrat.").contains == ["Maëlle", "Kerbrat"]
    assert case_from_run(run, engine.store, correction="Je ne sais pas").abstains


@pytest.mark.parametrize(
    ("correction", "right", "wrong"),
    [
        ("Le 14 juillet 2026", ["C'est le 14/07/2026.", "On July 14, 2026."], ["Le 3 mars 2026", "Le 14 juin 2026"]),
        ("De 9 h à 18 h 30", ["9h00-18h30", "From 9am to 6:30 pm."], ["De 9 h 30 à 18 h 30", "De 9 h à 18 h"]),
        ("de 9 à 18 heures", ["De 9 h à 18 h."], ["De 10 h à 18 h."]),
        ("Du lundi au vendredi, 8h-12h", ["Monday to Friday, 08:00 to 12:00"], ["Du mardi au vendredi, 8h-12h"]),
        ("02 99 12 34 56", ["Au 02.99.12.34.56", "+33 2 99 12 34 56"], ["02 99 12 34 57", "03 88 12 34 56"]),
        ("Le code est 4821B", ["4821B"], ["4821", "Le code est 4821A"]),
        ("Le code est 0482", ["C'est 0482."], ["C'est 482."]),
        ("CMD-2026-0412", ["La commande CMD-2026-0412."], ["CMD-2026-0413", "2026"]),
        ("3 mois", ["Il est de trois mois."], ["3 semaines", "2 mois"]),
        ("1 250,50 € TTC", ["Cela fait 1250,50 €."], ["1 250 €"]),
        ("Entre 12 et 15 euros", ["De 12 à 15 €."], ["De 10 à 15 €."]),
        ("12 rue des Lilas", ["Au 12, rue des Lilas."], ["12 rue des Roses"]),
        ("Paul Roy", ["C'est Paul Roy."], ["C'est Marie Roy."]),
    ],
)
def test_a_correction_is_expected_whole(correction, right, wrong):
    engine = ChatEngine("general")
    run = engine.ask("2+2").model_copy(update={"question": "Qu'en est-il ?"})
    case = case_from_run(run, engine.store, correction=correction)
    assert [text for text in [correction, *right, *wrong] if score(case, Response(text=text)).correct] == [
        correction,
        *right,
    ]


def test_a_phone_number_in_a_sheet_is_no_quantity():
    assert uploaded_cases("a.csv", b"question,expected\nx,02 99 12 34 56\n")[0].contains == ["02 99 12 34 56"]


def test_a_case_that_is_there_keeps_its_other_keys(make_theme):
    text = """
        cases:
          - {id: a, category: sums, question: x, number: 1, plan: calcul}  # mine
          - {question: y, abstains: true}
    """
    theme = load_theme(make_theme({"cases.yaml": text}))
    assert save_cases(theme, [Case(question=question, number=2) for question in "xyz"]) == 2
    first, second, _ = theme_cases(theme)
    assert first == Case(id="a", category="sums", question="x", number=2, plan="calcul")
    assert second == Case(question="y", number=2) and "# mine" in theme.read("cases.yaml")
