from aiguillage import theme_cases

WARRANTY = "How long is the frame warranty?"


def test_a_thumb_down_is_cured_in_one_click_then_withheld_and_renewed(visit, engine, shop, model):
    model.says("NOT FOUND")
    run = engine.ask(WARRANTY)
    engine.store.rate(run.id, False, "It lasts 7 years.")
    page = visit("lab", theme="shop", view="review")
    assert "Sent but misread" in page.text
    assert "Asked again · 0 model calls" in page.click(f"cure_{run.id}").text and "Nothing to review" in page.text
    shop.add_file("documents/warranty.md", b"# Warranty\nThe frame warranty lasts 9 years.")
    assert "Approved, now withheld" in page.run().text
    page.set(f"renewed_{WARRANTY}", "It lasts 9 years.").click(f"renew_{WARRANTY}")
    assert [case.number for case in theme_cases(shop)] == [9] and engine.ask(WARRANTY).answer.startswith("It lasts 9")
    page = visit("lab", theme="shop", view="taught")
    page["new_word"].set_value("chassis")
    page["new_meaning"].set_value("frame")
    assert "It lasts 9 years" in page.click("add_term").text and "chassis: frame" in shop.read("glossary.yaml")


def test_a_drafted_case_is_kept(visit, shop, model):
    model.says({"question": WARRANTY, "answer": "7 years"})
    page = visit("lab", theme="shop", view="cases").set("drafts_wanted", 1).click("draft_cases").until("1 case drafted")
    (case,) = theme_cases(shop)
    assert "Model-labelled" not in page.click(f"keep_{case.name}").text and not theme_cases(shop)[0].model_labelled
