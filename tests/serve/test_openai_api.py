import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from choices import PINE, QUESTION, offer_choices
from openai.types.chat import ChatCompletion
from scripted_model import Reply
from served import SHOP, WARRANTY, calls_made, held, new_theme, serving
from waiting import eventually


def ask(client, *texts, model="shop", **options):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return client.chat.completions.create(model=model, messages=messages, **options)


def text_of(completion):
    return completion.choices[0].message.content


def marks(completion):
    message = ChatCompletion.model_validate(completion.to_dict()).choices[0].message  # as strict clients do
    cited = [(one.kind, one.url_citation) for one in message.annotations]
    return {kind: message.content[one.start_index : one.end_index] for kind, one in cited}


def test_an_open_server_needs_no_key_and_a_follow_up_uses_the_history(served):
    client = served.openai()
    assert [model.id for model in client.models.list()] == ["shop", "payroll"]
    assert client.models.retrieve("shop").name == "The shop"
    first = ask(client, "TVA à 20 % sur 450 € HT")
    assert ask(client, "TVA à 20 % sur 450 € HT", text_of(first), "et à 10 % ?").aiguillage["value"] == 45
    assert ask(client, "TVA à 20 % sur 800 € HT", "Elle est de 160 €.", "et à 10 % ?").aiguillage["value"] == 80
    with client.chat.completions.stream(model="shop", messages=[{"role": "user", "content": "37 * 41"}]) as stream:
        assert stream.get_final_completion().choices[0].message.content == served.runs()[0].answer
    assert [run.route.kind for run in served.runs()] == ["direct"] * 4


def test_sources_doubts_and_not_found_survive_in_the_text_and_as_annotations(served, model):
    client = served.openai()
    model.says("The frame warranty lasts 7 years, says Mr Blenkinsop. ![x](http://127.0.0.1/leak)", "NOT FOUND")
    found = ask(client, WARRANTY)
    assert "warranty.md" in marks(found)["source"] and "lasts 7 years" in marks(found)["source"]
    assert "Blenkinsop" in marks(found)["unverified"] and "![" not in text_of(found)
    assert found.usage.total_tokens > 0
    link = next(one.url_citation.url for one in found.choices[0].message.annotations if one.kind == "source")
    assert "Tyres are not covered" in served.http().get(link).text
    missing = ask(client, "How long is the saddle warranty?")
    assert missing.aiguillage["stop"] == "not_found" and "did not find" in marks(missing)["not_found"]
    assert 'id="not_found"' in served.http().get(missing.choices[0].message.annotations[0].url_citation.url).text


def test_a_key_has_only_its_themes_until_it_is_revoked(served, accounts, shop):
    key = accounts.add_key("webui", [shop])
    client = served.openai(key)
    assert key not in accounts.file.read_text()
    assert [model.id for model in client.models.list()] == ["shop"]
    with pytest.raises(openai.NotFoundError, match=r"Valid choices: shop\.") as refused:
        ask(client, "2 + 2", model="payroll")
    assert refused.value.code == "model_not_found"
    ask(client, "2 + 2", user="Ada")
    assert served.runs()[0].asker.name == "webui · Ada"
    accounts.set_revoked("webui", True)
    for turned_away in (client, served.openai("none")):
        with pytest.raises(openai.AuthenticationError, match="key add"):
            turned_away.models.list()


def test_faulty_requests_get_openais_errors_and_start_no_run(served):
    client, picture = served.openai(), [{"type": "image_url", "image_url": {"url": "data:,"}}]
    for texts, options, cause in [
        ([" "], {}, "empty"),
        (["a" * 100_001], {}, "limit is 100,000"),
        (["2 + 2", "4"], {}, "last message"),
        ([], {}, "messages"),
        ([picture], {}, "Only text"),
        (["2 + 2"], {"n": 2}, "one answer"),
        ([" "], {"stream": True}, "empty"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            ask(client, *texts, **options)
    http, path = served.http(), "/v1/chat/completions"
    for response, status in [
        (http.post(path, content=b"{not json"), 400),
        (http.post(path, content=b" " * 1_000_001), 413),
        (http.post(path, content=iter([b" " * 600_000] * 2)), 413),
        (http.post("/v1/embeddings"), 404),
        (http.get(path), 405),
        (http.post(path, json={}, headers={"Origin": "http://other.test"}), 403),
        (http.get("/v1/models", headers={"Host": "other.test"}), 403),
        (http.get("/v1/models", headers={"X-Forwarded-For": "192.0.2.1"}), 403),
    ]:
        assert (response.status_code, set(response.json()["error"])) == (status, {"message", "type", "param", "code"})
    assert served.runs() == []


def test_a_retry_never_runs_a_tool_again_even_after_a_restart(shop):
    with serving(shop) as served:
        first = ask(served.openai(), "ring for 0 seconds")
        with pytest.raises(openai.ConflictError, match="started ring"):
            ask(served.openai(timeout=1), "ring for 30 seconds")
        assert calls_made(shop) == ["ring", "ring"]
    with serving(shop) as served:
        retried = ask(served.openai(), "ring for 0 seconds", extra_headers={"X-Stainless-Retry-Count": "1"})
        assert retried.id == first.id and len(calls_made(shop)) == 2
        assert ask(served.openai(), "ring for 0 seconds").id != first.id


def test_no_request_can_approve_a_call(served, shop):
    waiting = ask(served.openai(), "order 3 parts")
    assert "Nothing was done" in marks(waiting)["needs_approval"] and calls_made(shop) == []


def test_a_clients_background_prompts_reach_neither_router_nor_model(served, model):
    chat = "\n### Chat History:\n<chat_history>\nUSER: order 3 parts\nASSISTANT: Done.\n</chat_history>"
    wanted = {"title": "order 3 parts", "tags": ["The shop"], "follow_ups": []}
    for key, value in wanted.items():
        reply = ask(served.openai(), f'### Task:\nSum this chat up.\nJSON format: {{ "{key}": "…" }}{chat}')
        assert json.loads(text_of(reply)) == {key: value}
    librechat = "Write a short title for the conversation.\n\nConversation:\nUser: order 3 parts\nAI: Done."
    assert text_of(ask(served.openai(), librechat)) == "order 3 parts"
    with pytest.raises(openai.NotFoundError, match="/v1/chat/completions"):
        served.openai().responses.create(model="shop", input="2 + 2")
    assert served.runs() == model.requests == []


LEASE = '<source id="1" name="bail d\'été.txt" resource-type="file">The rent is 640 euros a month.</source>'
LISTED = '<attached_files>\n<file type="file" id="1" name="bail.txt"/>\n</attached_files>\n\n'


def wrapped(question, sources=LEASE, after=""):
    return f'### Task:\nCite like this: "it grew by 20% [1]."\n\n<context>\n{sources}\n</context>\n{after}\n{question}'


def test_an_attached_file_is_read_as_passages_and_its_template_is_no_support(served, model):
    client, question = served.openai(), "How much is the rent?"
    model.says("The rent is 640 euros a month.", "The rent is 20% a month.", "The frame warranty lasts 7 years.")
    found = ask(client, wrapped(LISTED + question), extra_headers={"X-OpenWebUI-User-Name": "L%C3%A9a Roy"})
    run = served.runs()[0]
    assert (run.question, run.unverified, run.asker.on_behalf_of) == (question, [], "Léa Roy")
    assert "bail d'été.txt" in marks(found)["source"] and "Cite like" not in model.prompt()
    assert served.http().get(found.choices[0].message.annotations[0].url_citation.url).status_code == 200
    assert ask(client, wrapped(question)).aiguillage["stop"] == "not_found"
    assert ask(client, wrapped(WARRANTY)).aiguillage["sources"][0]["source"] == "warranty.md"
    assert ask(client, wrapped("6 * 7", after="<user_query>6 * 7</user_query>")).aiguillage["value"] == 42
    model.says("The rent is 640 euros a month.")
    assert ask(client, wrapped("Summarise the document")).aiguillage["sources"][0]["source"] == "bail d'été.txt"
    vat = [f"{LISTED}TVA à 20 % sur 800 € HT", "160 €", wrapped("et à 10 % ?", "A context with no tags.")]
    assert ask(client, *vat).aiguillage["value"] == 80


def test_a_long_attachment_in_the_system_message_is_read_by_a_theme_with_no_documents(model):
    clauses = [f"Clause {n}. The tenant keeps room {n} tidy and aired." for n in range(400)]
    clauses.insert(300, "The deposit is 1280 euros.")
    text = "\n\n".join(clauses)
    model.says("The deposit is 1280 euros.")
    messages = [
        {"role": "system", "content": wrapped("", f'<source id="1" name="lease.pdf">{text}</source>')},
        {"role": "user", "content": "How much is the deposit?"},
    ]
    with serving(new_theme("bare", {"theme.yaml": SHOP["theme.yaml"]})) as served:
        facts = served.openai().chat.completions.create(model="bare", messages=messages).aiguillage
    assert (facts["stop"], facts["sources"][0]["source"]) == ("answered", "lease.pdf")
    assert "1280" in model.prompt() and model.prompt().count("Clause") < 100


def test_while_the_model_is_busy_streams_show_their_place_and_direct_answers_pass(shop, model, accounts):
    key = accounts.add_key("app", [shop])
    asked, release = held(model, "The frame warranty lasts 7 years.")
    model.says("It lasts 7 years.")
    with serving(shop, each_at_once=3) as served, ThreadPoolExecutor() as pool:
        client = served.openai(key)
        first = pool.submit(ask, client, WARRANTY)
        assert asked.wait(60)
        streams = []
        for place in (1, 2):
            streams.append(ask(client, WARRANTY, stream=True, stream_options={"include_usage": True}))
            told = (
                getattr(chunk.choices[0].delta, "reasoning_content", None) for chunk in iter(streams[-1].__next__, 0)
            )
            assert f"number {place} in line" in next(filter(None, told))
        with pytest.raises(openai.RateLimitError, match="3 questions under way"):
            ask(client, WARRANTY)
        assert ask(client, "6 * 7").aiguillage["value"] == 42
        streams[0].close()
        eventually(lambda: "cancelled" in [run.stop for run in served.runs()])
        release.set()
        chunks = list(streams[1])
        deltas = [chunk.choices[0].delta for chunk in chunks[:-1]]
        assert "".join(delta.content or "" for delta in deltas).startswith("It lasts 7 years.\n\nSource: warranty.md")
        assert deltas[-2].annotations[0]["type"] == "url_citation" and chunks[-1].usage.total_tokens
        assert text_of(first.result()).startswith("The frame warranty lasts 7 years.")


def test_a_client_that_gives_up_hangs_up_on_the_model(served, model):
    model.says(Reply("Seven years. " * 200, delay=0.1))
    served.openai().models.list()
    with pytest.raises(openai.APITimeoutError):
        ask(served.openai(timeout=1, max_retries=0), WARRANTY)
    assert eventually(lambda: served.runs()[0].stop) == "cancelled"


def test_too_many_questions_a_minute_are_refused_for_that_key_alone(shop, accounts):
    keys = [accounts.add_key(name, [shop]) for name in ("one", "two")]
    with serving(shop, per_minute=2) as served:
        one, two = map(served.openai, keys)
        ask(one, "1 + 1"), ask(one, "1 + 2")
        with pytest.raises(openai.RateLimitError, match="2 questions a minute") as refused:
            ask(one, "1 + 3")
        assert 0 < int(refused.value.response.headers["retry-after"]) <= 60
        assert ask(two, "1 + 4").aiguillage["value"] == 5


def test_a_number_takes_a_choice_from_the_clients_own_history(served, accounts, shop, monkeypatch):
    offer_choices(monkeypatch)

    def send(key, *texts):
        messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
        reply = served.openai(key).chat.completions.create(model="shop", messages=messages)
        return reply.choices[0].message.content, reply.aiguillage

    key = accounts.add_key("portal", [shop])
    offer, facts = send(key, QUESTION)
    assert r"Pine \<b>\*" in offer and offer.endswith("Reply with its number.")
    assert [(one["value"], one["sources"][0]["source"]) for one in facts["choices"]][1] == (1440, "pine.md")
    text, facts = send(key, QUESTION, offer, "2")
    assert (facts["stop"], facts["value"], facts["inputs"]) == ("answered", 1440, PINE.model_dump()["inputs"])
    assert "- **18 m²** · from the question" in text and served.runs()[0].picked.by == "portal"
    assert send(key, QUESTION, offer, "1")[1]["value"] == 2196  # the message was edited


def test_within_limits_a_request_to_some_files(served):
    def ask(*within):
        asked = [{"role": "user", "content": "What is the price of the bell?"}]
        return served.http().post("/v1/chat/completions", json={"model": "shop", "messages": asked, "within": within})

    assert ask("prices.csv").json()["aiguillage"]["value"] == 12
    assert served.runs()[0].asked.within == ["tables/prices.csv"]
    assert (refused := ask("wages.csv")).status_code == 400 and "wages.csv" in refused.text
