"""A question over many documents is answered from all of them, or not at all."""

from datetime import date, timedelta
from functools import partial

import pytest
from invoices import FIELDS, SETTINGS, copied, copies, files, invoice

from aiguillage import ChatEngine

ORDERS = "order,supplier,amount\nPO-501,Brightwell,100\nPO-502,Brightwell,180\nPO-503,Corvid,300\n"
ORDERS += "PO-504,Brightwell,1000\nPO-504,Brightwell,250.50\n"
POLICY = "# Invoice approval procedure\n\nEach invoice must be signed by the manager. We pay all invoices in 30 days."
MANY = {1001 + n: ("Brightwell" if n < 2 else "Corvid", 10 + n) for n in range(14)}
SUM = "SELECT sum(total) FROM t WHERE supplier = 'Brightwell'"


@pytest.fixture
def office(make_theme):
    return ChatEngine(make_theme(files() | {"tables/orders.csv": ORDERS, "documents/approval.md": POLICY}))


@pytest.fixture
def tabulated(office, model):
    copies(model, 4)
    office.tabulate("invoices", "invoices/", FIELDS)
    return office


def test_which_questions_are_over_the_series(office):
    over = [
        "Total of Brightwell's invoices",
        "Quel est le montant total des factures de mars ?",
        "Combien de factures dépassent 150 £ ?",
        "Which invoices are dated before 3 March?",
        "What is the largest invoice?",
        "Quelle est la facture la plus élevée ?",
        "List all the invoices for cleaning",
    ]
    others = [
        "What is the total due on invoice INV-1002?",
        "What is the total due on the latest invoice?",
        "Who must sign each invoice?",
        "How many days do we have to pay invoices?",
        "How many invoices must the manager sign?",
        "Which documents must the manager sign?",
        "What is the total amount of the orders?",
    ]
    stages = {question: office.detect_tool_and_plan(question).stage for question in over + others}
    assert [question for question, stage in stages.items() if stage == "series"] == over


def test_one_of_a_series_that_is_named_in_lower_case_is_read_alone(make_theme):
    text = "# Lease\n\nThe tenant rents the unit at {} and keeps it in repair. The total rent is {} euros a year."
    leases = {f"documents/{site}.md": text.format(site, len(site)) for site in ("Kelso", "Alnwick", "Girvan")}
    route = ChatEngine(make_theme(SETTINGS | leases)).detect_tool_and_plan
    assert [route(f"total rent {where}?").stage for where in ("at kelso", "a year")] == ["documents", "series"]


def test_what_unlike_documents_speak_of_is_no_series(make_theme):
    texts = ["Sport gets 300 euros in all.", "The total for culture is voted in May.", "Ask for the form at the desk."]
    grants = {f"documents/{name}.md": f"# Grants for {name}\n\n{text}" for name, text in zip("abc", texts, strict=True)}
    assert ChatEngine(make_theme(SETTINGS | grants)).detect_tool_and_plan("Total of the grants?").stage != "series"


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many documents are there?", 5),
        ("Bonjour, on a combien de factures ?", 4),
        ("how many invoices do we have", 4),
    ],
)
def test_documents_are_counted_with_no_model(office, question, count):
    run = office.ask(question)
    assert (run.value, run.route.kind, run.cost.model_calls) == (count, "direct", 0)


def test_a_few_files_are_each_read_and_only_once(office, model):
    model.says("supplier: text\ntotal: number", *[copied] * 3, SUM)
    run = office.ask("Total of Brightwell's invoices")
    assert (run.stop, run.value) == ("answered", 1550.5) and "Files read: 3 of 3." in run.answer
    assert [source.support for source in run.sources][-1] == "Total due £1,250.50"
    model.says("supplier: text\ntotal: number", SUM.replace("sum", "max"))
    assert office.ask("What is Brightwell's largest invoice?").value == 1250.5


def test_one_unsure_value_withholds_the_total(office, model):
    model.says("total: number", partial(copied, total="90"), *[copied] * 3, "total: 90", "SELECT sum(total) FROM t")
    run = office.ask("What do the invoices come to?")
    assert (run.stop, run.value) == ("not_found", None) and "invoices/1001.md" in run.answer


def test_with_many_the_cost_is_said_first(make_theme, model):
    engine = ChatEngine(make_theme(files(MANY) | {"theme.yaml": SETTINGS["theme.yaml"] + "\nlimits: {tokens: 3000}"}))
    model.says("total: number")
    offer = engine.ask("Quel est le total des factures ?", "c")
    assert offer.stop == "needs_input" and "14 fichiers" in offer.answer and "aiguillage tabulate" in offer.answer
    model.says("total: number", *[copied] * 14, "SELECT sum(total) FROM t")
    assert engine.ask("oui", "c").value == sum(total for _, total in MANY.values())


def test_a_sum_of_some_passages_is_never_the_answer(make_theme, model):
    engine = ChatEngine(make_theme(files()))
    model.says("Calculation: 100 + 200 = 300\nAnswer: £300", "total: number", *[copied] * 4, "SELECT sum(total) FROM t")
    run = engine.ask("What is due for the cleaning of the common parts?")
    assert run.value == 1850.5


def test_every_decision_is_quoted_with_its_file(make_theme, model):
    said = ["The roof will be surveyed.", "Tea is free.", "The roof is to be retiled."]
    notes = {f"documents/minutes/2025-0{n}-12.md": f"# Minutes\n\nDecision: {it}" for n, it in enumerate(said, 1)}
    model.says("decisions about the roof: list", f"- {said[0]}", f"- {said[1]}", f"- {said[2]}")
    for odds in (0.9, 0.001, 0.9):
        model.confirms_with(odds)
    run = ChatEngine(make_theme(SETTINGS | notes)).ask("List every decision about the roof")
    assert run.answer.splitlines() == [
        "- « The roof will be surveyed » (minutes/2025-01-12.md)",
        "- « The roof is to be retiled » (minutes/2025-03-12.md)",
        "",
        "Probably beside the point: « Tea is free » (minutes/2025-02-12.md). Files read: 3 of 3.",
    ]


def test_a_table_answers_with_no_reading_but_of_a_new_file(tabulated, model):
    model.says(SUM)
    assert tabulated.ask("How much do Brightwell's invoices come to?").value == 1550.5
    tabulated.theme.add_file("documents/invoices/1005.md", invoice(1005, "Brightwell", 5).encode())
    model.says(copied, SUM)
    run = tabulated.ask("How much do Brightwell's invoices come to?")
    assert run.value == 1555.5 and "Files read: 5 of 5." in run.answer


def test_among_dates_to_come_a_month_is_the_next_one(make_theme, model):
    ends = [date.today() + timedelta(days) for days in (10, 500, 900)]
    leases = {f"documents/leases/{n}.md": f"# Lease {n}\n\nIt ends on {end}." for n, end in enumerate(ends)}
    engine = ChatEngine(make_theme(SETTINGS | leases))
    model.says(*(f"end: {end}" for end in ends), "SELECT file FROM t WHERE end_ IS NULL")
    engine.tabulate("leases", "leases/", {"end": "date"})
    run = engine.ask(f"Which leases end before {date.today() + timedelta(90):%B}?")
    assert run.answer.startswith("leases/0.md.")


def test_a_list_of_figures_says_whose_they_are(tabulated, model):
    model.says("SELECT total FROM t WHERE total > 250")
    assert tabulated.ask("Which invoices are over 250?").answer.startswith("- £300, invoices/1003.md\n- £1,250.50, ")


@pytest.mark.parametrize("question", ["total of the invoices", "How much do the invoices come to?"])
def test_many_new_files_are_named_and_nothing_else_answers(tabulated, model, question):
    for number in range(1005, 1019):
        tabulated.theme.add_file(f"documents/invoices/{number}.md", invoice(number, "Corvid", number).encode())
    model.says("SELECT sum(total) FROM t")
    run = tabulated.ask(question)
    assert (run.stop, run.value) == ("not_found", None) and "not read (14): invoices/1005.md" in run.answer


def test_an_invoice_is_compared_with_its_order_in_code(office, model):
    copies(model, 2)
    run = office.ask("Does invoice INV-1002 match its order?")
    assert run.answer.startswith("No. invoices/1002.md differs from PO-502.")
    assert "amount: 200 £ in the document, 180 in PO-502 (+20 £)" in run.answer
    assert 'amount (number, such as "Total due")' in model.prompt()
    assert office.ask("La facture INV-1001 concorde-t-elle avec son order ?").answer.startswith("Oui.")


def test_the_documents_say_what_the_other_table_is_called(make_theme, model):
    french = {name: text.replace("Your order", "Commande") for name, text in files().items()}
    copies(model, 1)
    run = ChatEngine(make_theme(french | {"tables/export.csv": ORDERS})).ask("INV-1003 correspond à sa commande ?")
    assert run.answer.startswith("Oui. invoices/1003.md correspond à PO-503.")


def test_a_yes_needs_both_sides(office, model):
    model.says(partial(copied, amount="none"))
    assert office.ask("Does invoice INV-1001 match its order?").stop == "not_found"
    assert office.ask("Does invoice INV-1009 match its order?").stop == "not_found"
    assert "« date »" in office.ask("Does the date of invoice INV-1001 match its order?").answer
    office.theme.remove("tables/orders.csv")
    for question in ("Does invoice INV-1003 match its order?", "Which invoices differ from their orders?"):
        assert "nothing to compare it with" in office.ask(question).answer


def test_the_invoices_that_differ_come_from_the_table(tabulated, model):
    run = tabulated.ask("Which invoices differ from their orders?")
    assert run.answer.startswith("Differing: 1 of 4.\n\n- invoices/1002.md: amount: 200 £") and not run.cost.model_calls
    tabulated.theme.add_file("tables/orders.csv", ORDERS.replace("PO-503", "PO-599").encode())
    assert "(1): invoices/1003.md" in tabulated.ask("Which invoices differ from their orders?").answer
    assert tabulated.ask("How many invoices differ from their orders?").stop == "not_found"
