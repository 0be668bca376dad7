"""What is taught on a question that code reads whole, in the bundled workshop."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from aiguillage import AiguillageError, ChatEngine, cure, dismiss, put_back, renew, review_queue, theme_cases, withdraw
from aiguillage.lab.cases import Case, save_cases
from aiguillage.theme.approved import approved_in

STOCK, PRICE = "Quel est le stock du vélo Morvan ?", "Prix TTC du vélo Aubrac ?"


@pytest.fixture
def engine(home):
    engine = ChatEngine("atelier")
    engine.theme.edit_config(lambda config: config.update(retrieval={"embedder": "none"}))
    return engine


def corrected(engine, question, correction, conversation=None):
    run = engine.ask(question, conversation)
    engine.store.rate(run.id, False, correction)
    return run.id


def test_a_corrected_cell_cites_no_document_is_pointed_to_and_gives_way_to_the_next_export(engine):
    engine.theme.add_file("documents/piste.md", "# Piste\n\nLes vélos Morvan ont roulé 41 km.".encode())
    stock = engine.ask(STOCK).value
    cured = cure(engine, corrected(engine, STOCK, "Il reste 41 vélos Morvan."))
    assert f"catalogue.csv, where the row 'vélo Morvan' has {stock} under 'stock'" in cured.message
    assert cured.run.answer.startswith("Il reste 41") and cured.run.sources == []
    cure(engine, cured.run.id, "Il reste 40 vélos Morvan.")
    table = engine.theme.read("tables/catalogue.csv").replace(f",{stock}\n", ",7\n")
    engine.theme.add_file("tables/catalogue.csv", table.encode())
    assert engine.ask(STOCK).value == 7 and "tables have changed" in review_queue(engine.theme)[0].lead.why
    assert "has 7 under 'stock'" in renew(engine, STOCK).message
    assert cure(engine, engine.ask("Poids du vélo Aubrac ?").id, "Il pèse 13,4 kg.").contradiction == ""


def test_a_lesson_serves_every_wording_that_is_read_alike_until_its_plan_changes(engine):
    cured = cure(engine, corrected(engine, PRICE, "1 350 € TTC."))
    assert "has 1075" in cured.contradiction and "under 'prix_ht'" in cured.contradiction
    alike = [f"Quel est le p{PRICE[1:]}", "Combien coûte le vélo Aubrac TTC ?", "price of the vélo Aubrac with VAT"]
    assert all("1 350 € TTC." in engine.ask(question, "talk").answer for question in alike)
    assert engine.ask("Et du vélo Sologne ?", "talk").value == 750
    cure(engine, engine.ask(alike[1]).id, "1 360 € TTC.")
    assert engine.ask(PRICE).answer.startswith("1 360") and len(approved_in(engine.theme).entries) == 1
    engine.theme.save(
        "plans/prix_ttc.yaml", engine.theme.read("plans/prix_ttc.yaml").replace('ht}"}', 'ht}", rate: 0}')
    )
    assert engine.ask(PRICE).value == 1075


def test_a_cure_of_a_follow_up_shows_in_it_and_in_the_full_question(engine):
    engine.ask(PRICE, "talk")
    cured = cure(engine, corrected(engine, "Et du vélo Sologne ?", "799 € TTC.", "talk"))
    assert (cured.state, cured.run.answer[:3], review_queue(engine.theme)) == ("cured", "799", [])
    assert engine.ask("Quel est le prix TTC du vélo Sologne ?").answer.startswith("799")


def test_a_cure_that_asking_again_does_not_show_leaves_the_queue_as_it_was(engine, model):
    run_id = corrected(engine, PRICE, "1 350 € TTC.")
    assert cure(engine, run_id, term="biclou", meaning="vélo").state == "not_cured"
    model.says("1 290 €")
    cured = cure(ChatEngine("atelier", strategy="rag"), run_id)
    assert (cured.state, cured.case) == ("not_cured", None) and review_queue(engine.theme)[0].run_ids == [run_id]


def test_a_live_reading_is_never_kept_as_text(engine):
    run = engine.ask("Pression du compresseur ?")
    engine.store.rate(run.id, False, "8 bar.")
    for teach in (lambda: cure(engine, run.id), lambda: engine.approve(run.id, "8 bar.", "securite-atelier.md")):
        with pytest.raises(AiguillageError, match="comes from capteur"):
            teach()
    assert engine.theme.read("approved.yaml") is None


def test_an_emptied_box_approves_nothing_of_the_colleagues(engine):
    run_id = corrected(engine, STOCK, "41")
    for given, error in (({"query": ""}, "query is empty"), ({"answer": ""}, "Give the right answer")):
        with pytest.raises(AiguillageError, match=error):
            cure(engine, run_id, **given)
    assert engine.theme.read("approved.yaml") is None


def test_the_owners_case_outlives_a_cure_and_its_withdrawal(engine):
    save_cases(engine.theme, [Case(category="mine", question=PRICE, number=1290, plan="prix_ttc")])
    before = theme_cases(engine.theme)
    assert "expects something else" in cure(engine, corrected(engine, PRICE, "1 350 € TTC.")).message
    assert theme_cases(engine.theme)[:-1] == before
    withdraw(engine.theme, PRICE)
    assert theme_cases(engine.theme) == before


def test_a_group_is_one_question_and_a_correction_that_differs_outlives_its_cure(engine):
    wordings = [PRICE, "Combien coûte le vélo Aubrac TTC ?", PRICE, PRICE.replace("Aubrac", "Morvan")]
    first, same, other, morvan = (corrected(engine, *it) for it in zip(wordings, ["9", "9 €", "8", "7"], strict=True))
    assert [group.run_ids for group in review_queue(engine.theme)] == [[other, same, first], [morvan]]
    dismiss(engine.theme, [morvan])
    assert review_queue(engine.theme, dismissed=True)[0].run_ids == [morvan]
    put_back(engine.theme, [morvan])
    cure(engine, first)
    assert [group.run_ids for group in review_queue(engine.theme)] == [[morvan], [other]]


def test_lessons_taught_at_the_same_time_are_all_kept(engine):
    runs = [engine.ask(f"{number} fois 7").id for number in range(2, 8)]

    def teach(run_id):
        own = ChatEngine("atelier")
        own.define(f"mot{run_id}", "vélo")
        return cure(own, run_id).state

    with ThreadPoolExecutor(len(runs)) as pool:
        assert set(pool.map(teach, runs)) == {"cured"}
    assert len(approved_in(engine.theme).answers) == engine.theme.read("glossary.yaml").count("vélo") == len(runs)
