from aiguillage import ChatEngine, Publications, prepare_release, theme_cases
from aiguillage.runs.events import Asker

ANN = Asker(door="chat", person="ann")


def test_a_colleagues_thumbs_down_becomes_a_case_and_is_dismissed(visit, engine):
    run = engine.ask("What is 6 times 7?", asker=ANN)
    engine.store.rate(run.id, False, "43")
    page = visit("lab", theme="shop", view="review")
    assert "× 1 · ann" in page.text and "Thumbs down" in page.text
    page.click(f"case_{run.id}").click(f"save_case_{run.id}")
    assert [(case.question, case.number) for case in theme_cases(engine.theme)] == [(run.question, 43)]
    assert "Nothing to review" in page.click(f"dismiss_{run.id}").text


def test_the_owner_approves_a_colleagues_call_from_the_queue(visit, shop, model):
    model.uses("order", item="bell")
    model.answers("Ordered.")
    engine = ChatEngine(shop, strategy="guided")
    run = engine.ask("Get me a bell", asker=ANN)
    visit("lab", theme="shop", view="review").click(f"approve_{run.id}").until(lambda: engine.get_run(run.id).stop)
    assert (shop.folder / "orders.log").read_text() == "1 bell\n"


def test_publishing_shows_the_cases_that_changed(visit, shop):
    plan = "description: Hours.\nkind: direct\npatterns: {en: [when do you open]}\nanswer: {en: At nine.}\n"
    shop.save("cases.yaml", "cases:\n- {question: 'When do you open?', contains: nine}\n")
    shop.save("plans/hours.yaml", plan)
    prepare_release(shop).publish()
    shop.save("plans/hours.yaml", plan.replace("nine", "ten"))
    page = visit("lab", theme="shop", view="publish").click("compare_cases").until("Right cases: 0 of 1 · 1 in the")
    assert "Now wrong" in str(page.app.table[0].value)
    assert "same as what is published" in page.click("publish").text
    page.click("serve_1")
    assert Publications(shop).current().number == 1
