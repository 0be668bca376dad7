from documents.made import pdf, text_at

from aiguillage.runs.events import Notice


def test_a_pdf_citation_shows_its_page_until_the_file_changes(visit, shop, engine, model):
    path = shop.add_file("documents/gate.pdf", pdf(text_at(50, 700, "The code of the gate is 4471.")))
    model.says("4471.")
    page = visit("chat", theme="shop").ask("What is the code of the gate?").until("2 model calls")
    assert (len(page.app.get("image")), "has changed" in page.text) == (2, False)  # with the logo
    path.write_bytes(pdf(text_at(50, 700, "The code of the gate is 9000.")))
    assert ("has changed since" in page.run().text, len(page.app.get("image"))) == (True, 1)


def test_a_folder_is_linked_answers_and_is_reported_when_it_goes(visit, shop, engine, make_theme, model):
    share = make_theme({"gate.txt": "The code of the gate is 4471."}, name="share")
    shop.remove("documents/warranty.md")
    page = visit("documents", theme="shop").set("folder", str(share))
    page["folder"].set_value(str(share))
    page.click("link_folder").until("1 added")
    share.rename(share.with_name("away"))
    assert "cannot be reached" in page.run().text
    model.says("4471.")
    run = engine.ask("What is the code of the gate?")
    assert (run.sources[0].source, "cannot be reached" in run.of_type(Notice)[0].text) == ("share/gate.txt", True)
    page.click("unlink_share").until("0 passages")
