from choices import FILES, PINE, QUESTION, offer_choices

from aiguillage import review_queue


def test_a_choice_is_taken_in_the_chat_and_approved_in_the_lab(visit, shop, engine, monkeypatch):
    offer_choices(monkeypatch)
    for file, text in FILES.items():
        shop.add_file(file, text.encode())
    chat = visit("chat", theme="shop").ask(QUESTION).until("Which one applies?")
    [run] = engine.runs()
    assert r"Pine \<b\>\*" in chat[f"choice_{run.id}_1"].label and "It costs" not in chat.text
    chat.click(f"choice_{run.id}_1")
    assert "It costs 1440 €." in chat.text and PINE.inputs[1].origin() in chat.text

    lab = visit("lab", theme="shop", view="review")
    assert "Picked among choices" in lab.text and PINE.label in lab.text
    lab.click(f"cure_{run.id}")
    assert review_queue(shop) == [] and engine.ask(QUESTION).value == 1440


def test_the_prompts_page_names_a_prompt_that_is_gone(visit, shop):
    shop.add_file("prompts/gone.txt", b"Go on.")
    assert "prompts/gone.txt est sans effet" in visit("prompts", "fr-FR", theme="shop").text
