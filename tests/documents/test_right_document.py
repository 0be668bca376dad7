"""Among documents that are alike, the one that a question means; and passages that keep what they need."""

import base64

import pytest
from documents.made import chunks

from aiguillage import ChatEngine
from aiguillage.documents.chunking import chunk_document
from aiguillage.documents.extracts import passages_text
from aiguillage.documents.readers.blocks import Block

SITES = "Alnwick Berwick Crieff Dunbar Elgin Forres Girvan Hawick Irvine Kelso Lanark Moffat".split()  # noqa: SIM905
ACTS, THINGS = ("paint", "sell", "repair", "insure"), ("fence", "van", "roof", "barn")


@pytest.fixture
def shelve(make_theme):
    def make(files, models=False):
        settings = {} if models else {"theme.yaml": "retrieval: {embedder: none}"}
        return ChatEngine(make_theme(settings | {f"documents/{name}": text for name, text in files.items()})).knowledge

    return make


def read(knowledge, question):
    return list(dict.fromkeys(passage.source for passage in knowledge.retrieve(question)))


def invoice(number, supplier="Brightwell", day="3 March 2025"):
    return (
        f"# Invoice\n\nINV-{number}\n\nFrom {supplier} Ltd, dated {day}, for the cleaning of the common parts.\n\n"
        f"## Payment\n\nThe total due is {number - 700} euros, to be paid by bank transfer within thirty days."
    )


def test_invoices_under_one_heading_are_each_found(shelve):
    knowledge = shelve({f"{n}.md": invoice(1001 + n, day=f"3 March {2019 + n}") for n in range(6)})
    for n in range(6):
        assert knowledge.search(f"INV-{1001 + n}")[0].source == f"{n}.md"
        shown = passages_text(knowledge.retrieve(f"What is the total due on invoice INV-{1001 + n}?"))
        assert f"INV-{1001 + n}" in shown and shown.count("total due") == 1 and f"{301 + n} euros" in shown
    assert {file.standing for file in knowledge.files()} == {"current"}


def test_a_number_that_looks_like_a_year_names_its_invoice(shelve):
    knowledge = shelve({f"{name}.md": invoice(2040 + n).replace("INV-", "") for n, name in enumerate("abc")})
    assert read(knowledge, "What is the total due on invoice 2041?") == ["b.md"]


def test_the_latest_of_one_party(shelve):
    days = [("Brightwell", "3 March 2025"), ("Brightwell", "9 May 2025"), ("Corvid", "1 June 2025")]
    knowledge = shelve({f"{n}.md": invoice(1001 + n, *said) for n, said in enumerate(days)})
    assert read(knowledge, "What is the total due on the latest invoice from Brightwell?") == ["1.md"]
    assert read(knowledge, "What is the total due on the last invoice?") == ["2.md"]
    assert len(read(knowledge, "What is the last day to pay the total due?")) == 3


def test_an_older_monthly_report_is_searched(shelve):
    layout = (
        "# Monthly report, {} 2026\n\nThe building was inspected and the common parts were cleaned every week.\n\n"
        "## Spending\n\nElectricity came to {} euros. {}"
    )
    months = {"January": "", "February": "The boiler cost 2,340 euros.", "March": "", "April": ""}
    knowledge = shelve({f"{m}.md": layout.format(m, 100 + len(m), said) for m, said in months.items()})
    best = knowledge.retrieve("what did the boiler cost?")[0]
    assert "2,340" in best.text and not best.replaced_by
    assert read(knowledge, "What did electricity come to in March?") == ["March.md"]


def test_a_site_named_in_one_section_reaches_the_notice_in_another(shelve):
    lease = (
        "# Lease\n\n## Purpose\n\n" + "The tenant keeps the premises in good repair and insures them. " * 12 + "\n\n"
        "## Premises\n\nThe premises are the warehouse at {}.\n\n## Ending\n\nThe notice period is {} months."
    )
    knowledge = shelve({f"{n}.md": lease.format(site, n + 2) for n, site in enumerate(SITES)}, models=True)
    for question, n in (("notice period at Kelso?", 9), ("quel est le préavis pour dunbar ?", 3)):
        shown = passages_text(knowledge.retrieve(question))
        assert f"({SITES[n]}) > Ending]\nThe notice period is {n + 2} months" in shown
        assert shown.count("notice period") == 1
    found = knowledge.search("notice period at Kelso?", k=20)
    assert "11 months" in found[0].text and len({passage.source for passage in found}) > 5


def test_notes_named_by_their_day(shelve):
    days = [f"2025-{month:02}-{day:02}" for month in (1, 2, 3, 4) for day in (3, 12, 19, 26)]
    things = [f"{act} the {site} {thing}" for site in SITES[:4] for act, thing in zip(ACTS, THINGS, strict=True)]
    knowledge = shelve({f"{day}.md": f"We decided to {thing}." for day, thing in zip(days, things, strict=True)})
    assert read(knowledge, "what was decided on 12 March?") == ["2025-03-12.md"]
    assert read(knowledge, "what was decided at the last meeting?") == ["2025-04-26.md"]
    assert knowledge.search("qu'a-t-on décidé le 3 février ?")[0].source == "2025-02-03.md"


def test_a_folder_names_its_files(shelve):
    note = "# Access\n\nThe gate code is {}. Ring the bell after six."
    knowledge = shelve({f"Sites/{site}/access.md": note.format(4000 + n) for n, site in enumerate(SITES)})
    for site in SITES:
        (passage,) = knowledge.retrieve(f"{site} gate code?")
        assert (passage.source, passage.title) == (f"Sites/{site}/access.md", f"Access ({site})")
    assert all(each.source.split("/")[1] in each.title for each in knowledge.search("gate code"))


def test_copies_count_once(shelve):
    text = "# Parking\n\n" + "\n\n".join(f"## Rule {n}\n\nA parking permit is needed in zone {n}." for n in range(3))
    files = {f"copy {n}.md": text + "\n" * n for n in range(8)}
    found = shelve(files | {"fees.md": "Residents pay 40 euros a year to have a permit."}).search("parking permit")
    assert len({passage.text for passage in found}) == len(found) == 4 and found[-1].source == "fees.md"


POLICY = "# Travel policy\n\nEffective from 1 May {}. {}\n\n## Meals\n\nDinner is refunded up to {} euros a day."


@pytest.mark.parametrize("replaces", [False, True])
def test_an_older_version_is_labelled_and_only_set_aside_on_evidence(shelve, replaces):
    knowledge = shelve(
        {
            "old.md": POLICY.format(2021, "", 20) + "\n\n## Bicycles\n\nCycling earns 25 cents.",
            "new.md": POLICY.format(2025, "It replaces the previous edition." if replaces else "", 30),
        }
    )
    assert read(knowledge, "How much is dinner refunded?") == ["new.md"]
    labelled = [(each.source, each.replaced_by) for each in knowledge.search("dinner refunded")]
    assert labelled == [("new.md", ""), ("old.md", "new.md")][: 1 if replaces else 2]
    assert ("not the version in force" in passages_text(knowledge.retrieve("What does cycling earn?"))) != replaces


def texts(content, name="a.md"):
    return [chunk.text for chunk in chunks(name, content)]


def test_each_table_keeps_the_sentence_that_introduces_it():
    def table(rows):
        return "| Site | Count |\n|---|---|\n" + "".join(f"| Depot number {n} | {n} |\n" for n in range(rows))

    first, *others = texts(f"These are the vans.\n\n{table(2)}\nThese are the drivers.\n\n{table(80)}")
    assert first.startswith("These are the vans.\nSite | Count") and "drivers" not in first
    assert len(others) > 1 and all(text.startswith("These are the drivers.\nSite | Count\n") for text in others)


@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_an_answer_keeps_its_question(between):
    pairs = [(f"Q: May I bring item {n}?", f"A: Only on day {n}, " + "and with care, " * (3 + n)) for n in range(12)]
    found = texts(between.join(f"{question}{between}{answer}thanks." for question, answer in pairs))
    assert len(found) > 2 and not any(text.endswith("?") for text in found)
    assert all(question in text for question, answer in pairs for text in found if answer in text)


def test_a_sentence_cut_by_a_page_keeps_its_end():
    pages = [("paragraph", "The deposit that the tenant pays on arrival is", 1), ("note", "[note 1] In cash.", 1)]
    pages.append(("paragraph", "450 euros. Keys are given then.", 2))
    first, second = chunk_document([Block(kind, text, page=page) for kind, text, page in pages])
    assert "on arrival is 450 euros." in first.text and (second.text, second.page) == ("Keys are given then.", 2)


@pytest.mark.parametrize(
    "matter",
    [
        "---\ntitle: Leave\ntags:\n  - hr\ndate: 2025-03-12\n---",
        '+++\ndate = 2025-03-12\ntitle = "Leave"\ntags = ["hr"]\n+++',
    ],
)
def test_front_matter_gives_the_title_and_the_date_and_is_no_passage(shelve, matter):
    (passage,) = shelve({"a.md": f"{matter}\n\nStaff get 25 days."}).passages("a.md")
    assert (passage.title, passage.date, passage.text) == ("Leave", "2025-03-12", "Staff get 25 days.")


def test_an_html_table_in_markdown_is_a_table():
    table = "<table>\n<tr><th>Boat</th><th>Hire</th></tr>\n\n<tr><td>Canoe</td><td>20 €</td></tr>\n</table>"
    assert texts(f"# Boats\n\n{table}\n\nPay first.") == ["Boat | Hire\nCanoe | 20 €\nPay first."]
    assert texts(f"```\n{table}\n```")[0].startswith("<table>")


@pytest.mark.parametrize(
    "contents",
    [
        "- [Kayak](#kayak)\n- [Canoe](#canoe)\n- [Raft](#raft)",
        "## Contents\n\n1. Kayak\n2. Canoe\n3. Raft",
        "Kayak ........ 2\nCanoe ........ 2\nRaft ........ 5",
    ],
)
def test_a_table_of_contents_is_no_passage(contents):
    body = "## Kayak\n\nOne seat.\n\n## Canoe\n\nTwo seats.\n\n## Raft\n\nSix seats."
    assert texts(f"# Boats\n\n{contents}\n\n{body}") == ["One seat.", "Two seats.", "Six seats."]
    assert "Canoe ........ 12" in texts(f"Kayak ........ 20\nCanoe ........ 12\nRaft ........ 35\n\n{body}")[0]


@pytest.mark.parametrize(
    "form",
    ["![](data:image/png;base64,{})", "[image1]: <data:image/png;base64,{}>", '<img src="data:image/png;base64,{}">'],
)
def test_an_encoded_picture_is_no_passage(form):
    assert texts("The gate is blue.\n\n" + form.format(base64.b64encode(bytes(range(256)) * 9).decode())) == [
        "The gate is blue."
    ]
