"""The whole round in a real browser: ask, open the trace, edit the header, edit a plan, ask again, reload."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

GREETING = "description: Greets.\nkind: direct\npatterns: [ahoy shop]\nanswer: {answer}\n"


def rewrite(tab, file, text):
    tab.type(file, text).sees("Not saved yet").click("Save")
    expect(tab.page.get_by_text("Not saved yet")).to_be_hidden()


def test_the_whole_journey(tab, shop, model, closed_port):
    page = tab.page
    elsewhere = []

    def keep_at_home(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).netloc != urlsplit(tab.address).netloc, keep_at_home)
    shop.save("plans/ahoy.yaml", GREETING.format(answer="Welcome."))
    picture = f"http://127.0.0.1:{closed_port}/leak.png"
    awkward = f"The kit is $14 and the refill is $6, $x$ :red[no] :tada: 2*3*4 a -> b <img src={picture}>"
    model.answers(f"{awkward} ![a]({picture})")

    tab.open(theme=shop.name)
    tab.ask(f"Tell me a story ![b]({picture}) $y$ :material/home:")
    expect(page.locator(".prose")).to_contain_text(awkward)
    expect(page.get_by_text("3 model calls")).to_be_visible()

    page.get_by_test_id("stChatMessage").get_by_role("link", name="Trace").click()
    expect(page.get_by_text("Where the time went")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    title = page.locator("strong").filter(has_text="Tell me a story")
    expect(title).to_contain_text(re.compile(r"\$y\$ :\W?material/home:"))

    tab.go_to("Prompts")
    expect(page.get_by_role("combobox", name="Theme")).to_have_value(shop.name)
    rewrite(tab, "react_header", "You are a lighthouse keeper.\n{tool_desc}")

    tab.go_to("Plans")
    expect(page.get_by_test_id("stMermaidChart")).to_be_visible()
    tab.view("YAML")
    rewrite(tab, "ahoy.yaml", GREETING.format(answer="Welcome aboard."))

    tab.go_to("Chat")
    expect(page.locator(".prose")).to_contain_text(awkward)
    tab.ask("ahoy shop")
    expect(page.locator(".prose").last).to_have_text("Welcome aboard.")
    model.answers("The lamp is lit.")
    tab.ask("Tell me a story about a storm")
    expect(page.locator(".prose").last).to_have_text("The lamp is lit.")
    assert model.prompt().startswith("You are a lighthouse keeper.")

    page.reload()
    expect(page.locator(".prose")).to_contain_text([awkward, "Welcome aboard.", "The lamp is lit."])
    assert page.get_by_test_id("stException").count() == page.locator(".katex").count() == 0
    assert elsewhere == []
