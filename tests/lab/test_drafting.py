import pytest

from aiguillage import ChatEngine, Experiment, build_report, draft_cases, review_cases, theme_cases
from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.report_text import report_as_text

SALES = "shop,amount\nYork,10\nYork,5\nLeeds,7\nLeeds,1\n"
WARRANTY = "# Warranty\n\nThe frame of every bicycle that we sell is under warranty for 7 years, from the day of sale."


def test_drafts_come_from_passages_and_tables_and_stay_model_labelled_until_reviewed(make_theme, model):
    documents = {"documents/a.md": WARRANTY, "documents/b.md": WARRANTY.replace("frame", "fork")}
    engine = ChatEngine(make_theme({**documents, "tables/sales.csv": SALES}))
    model.says(
        {"question": "How long is the warranty?", "answer": "7 years"},
        {"question": "How long is the warranty, really?", "answer": "9 years"},
        {"thing": "helmet", "question": "What does a helmet cost?"},
    )
    document, table, absent = draft_cases(engine, 3)
    assert (document.number, len(document.sources), absent.abstains, table.number) == (7, 1, True, None)
    assert "FROM sales WHERE shop = " in table.query and theme_cases(engine.theme) == [document, table, absent]
    review_cases(engine.theme, keep=[document.name], drop=[absent.name])
    assert [case.model_labelled for case in theme_cases(engine.theme)] == [False, True]


def test_a_thing_that_the_documents_speak_of_makes_no_case_without_an_answer(make_theme, model):
    model.says("not JSON", {"thing": "frame", "question": "What does a frame cost?"})
    assert draft_cases(ChatEngine(make_theme({"documents/a.md": WARRANTY}))) == []
    with pytest.raises(LabError, match="nothing new"):
        draft_cases(ChatEngine(make_theme(name="empty")))


def test_a_case_with_a_query_follows_the_data_and_a_report_counts_three_ways(make_theme):
    theme = ChatEngine(make_theme({"tables/sales.csv": SALES})).theme
    york = "SELECT sum(amount) FROM sales WHERE shop = 'York'"
    cases = [
        Case(question="total amount for York", query=york, model_labelled=True),
        Case(question="total amount for Leeds", query=york),
        Case(question="What is 1 / 0?", number=1),
    ]
    experiments = []
    for rows in (SALES, f"{SALES}York,100\n"):
        (theme.folder / "tables/sales.csv").write_text(rows)
        experiments.append(Experiment.create(theme, cases))
        experiments[-1].run()
    for report in map(build_report, experiments):
        assert [(total.correct, total.abstained, total.wrong) for total in report.totals] == [(1, 1, 1)]
    assert "nobody has reviewed: 1" in report_as_text(report)
    with pytest.raises(LabError, match="does not run"):
        Experiment.create(theme, [Case(question="total", query="SELECT price FROM sales")]).run()
