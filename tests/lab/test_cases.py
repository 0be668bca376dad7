import pytest

from aiguillage import ChatEngine
from aiguillage.errors import AiguillageError
from aiguillage.lab.cases import Case, save_cases, theme_cases, uploaded_cases
from aiguillage.lab.saved_answers import case_from_run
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
