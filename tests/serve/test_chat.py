"""What the chat allows and refuses. tests/ui/browser has it in a browser."""

import re

import pytest
from identity_provider import identity_provider
from served import PASSWORD, WARRANTY, calls_made, held, serving
from waiting import eventually

from aiguillage import AiguillageError, ChatEngine, Conversations, review_queue
from aiguillage.models import calls
from aiguillage.runs.events import ApprovalDecided, ModelWorking
from aiguillage.serve.chat.oidc import Provider
from aiguillage.system.processes import free_port


def ask(client, question, at="/chat/shop"):
    page = client.post(at, data={"question": question})
    return page.url.path, page.url.fragment.removeprefix("run-")


def test_guessing_is_slowed_and_a_session_ends_with_its_account(served, accounts, shop):
    accounts.add_person("Léa", [shop], PASSWORD, may_approve=False)
    assert PASSWORD not in accounts.file.read_text() and "$argon2id$" in accounts.file.read_text()
    lea, stranger = served.http("léa"), served.http()
    token = lea.cookies["aiguillage_session"]
    assert lea.get("/").url.path == "/chat/shop" and token not in accounts.file.read_text()
    assert stranger.get("/chat/shop").url.path == "/sign-in"
    assert lea.get("/v1/models").status_code == 401
    assert lea.post("/chat/shop", data={"question": "1 + 1"}, headers={"Origin": "http://a.test"}).status_code == 403
    lea.post("/sign-out")
    assert accounts.with_session(token) is None

    back = lea.post("/sign-in?next=//a.test", data={"name": "LÉA", "password": PASSWORD}, follow_redirects=False)
    assert back.headers["location"] == "/" and "HttpOnly" in back.headers["set-cookie"]
    guesses = [stranger.post("/sign-in", data={"name": "léa", "password": word}) for word in [*"abcde", PASSWORD]]
    assert [guess.status_code for guess in guesses] == [401] * 5 + [429]
    accounts.set_revoked("léa", True)
    assert lea.get("/chat/shop").url.path == "/sign-in"
    accounts.file.unlink()
    assert stranger.get("/chat/shop").url.path == "/sign-in"


def test_only_an_account_that_may_can_approve_and_the_owner_decides_for_the_others(served, accounts, shop):
    accounts.add_person("boss", [shop], PASSWORD, may_approve=True)
    accounts.add_person("intern", [shop], PASSWORD, may_approve=False)
    boss, intern = served.http("boss"), served.http("intern")

    def approve(client, run_id, call=None):
        call = call or served.desk.store.get(run_id).pending.call_id
        return client.post(f"/runs/{run_id}/decide", data={"decision": "approve", "call": call})

    _, theirs = ask(intern, "order 3 parts")
    _, own = ask(boss, "order 5 parts")
    eventually(lambda: all(run.pending for run in served.runs()))
    assert [approve(client, theirs).status_code for client in (intern, boss)] == [403, 404]
    assert approve(boss, own, "another call").status_code == 409 and calls_made(shop) == []
    approve(boss, own)
    assert eventually(lambda: calls_made(shop)) == ["order 5"]
    assert served.desk.store.get(own).of_type(ApprovalDecided)[0].by == "boss"

    ((waiting,),) = [group.items for group in review_queue(shop)]
    assert (waiting.run_id, waiting.reason, waiting.person) == (theirs, "needs_approval", "intern")
    shop.remove("plans/order.yaml")  # the run goes on with the plan that was published
    ChatEngine(shop).resume(theirs)
    assert "Done: order 3." in intern.get(f"/runs/{theirs}").text


def test_the_owners_conversations_and_a_colleagues_stay_apart(served, accounts, shop):
    engine = ChatEngine(shop)
    earlier = engine.ask("6 * 7", "mine")
    accounts.add_person("ann", [shop], PASSWORD, may_approve=False)
    ann = served.http("ann")
    address, _ = ask(ann, "8 * 9")
    for refused in (ann.get("/chat/shop/mine"), ann.get(f"/runs/{earlier.id}"), ann.post("/chat/shop/mine/delete")):
        assert refused.status_code == 404
    assert [one.id for one in Conversations(engine.store, shop.key).latest()] == ["mine"]
    with pytest.raises(AiguillageError, match="someone else's"):
        engine.ask("1 + 1", address.rpartition("/")[2])
    ann.post(f"{address}/delete")
    assert [run.id for run in served.runs()] == [earlier.id]


def test_the_best_passage_and_the_time_left_show_while_the_model_reads(shop, model, monkeypatch):
    monkeypatch.setattr(calls, "_working", lambda *_: ModelWorking(stage="reading", seconds_left=600))
    _, release = held(model, "Seven years.")
    with serving(shop) as served:
        client = served.http()
        _, run_id = ask(client, WARRANTY)
        assert eventually(lambda: re.search(r"About \d+ s left", client.get(f"/runs/{run_id}").text), 30)
        assert "The frame warranty lasts 7 years." in client.get(f"/runs/{run_id}").text
        release.set()


def test_a_refused_question_stays_in_its_box_and_a_reader_who_left_is_not_answered(shop, model):
    asked, release = held(model, "Seven years.")
    with serving(shop) as served:
        client = served.http()
        address, run_id = ask(client, WARRANTY)
        assert asked.wait(60)
        early = client.post(address, data={"question": "</textarea> and the tyres?"}, headers={"Accept-Language": "fr"})
        assert early.status_code == 409 and "&lt;/textarea&gt; and the tyres?</textarea>" in early.text
        assert "La dernière réponse" in early.text
        client.post("/leaving")
        served.desk.last_seen[""] -= 8
        assert eventually(lambda: served.desk.store.get(run_id).stop, 30) == "cancelled"
    release.set()


def test_openid_connect_lets_in_those_who_have_an_account(shop, accounts, tmp_path):
    accounts.add_person("ann@example.org", [shop], None, may_approve=False)
    port, settings = free_port(), tmp_path / "secrets.toml"
    settings.write_text("[auth]\nclient_id = 'chat'\n")
    with pytest.raises(AiguillageError, match="lacks redirect_uri, client_secret"):
        Provider(settings)
    with identity_provider() as identity:
        settings.write_text(
            f"[auth]\nredirect_uri = 'http://127.0.0.1:{port}/oauth2callback'\n[auth.office]\nclient_id = 'chat'\n"
            f"client_secret = 'not so secret'\n"
            f"server_metadata_url = '{identity.url}/.well-known/openid-configuration'\n"
        )
        with serving(shop, port=port, provider=Provider(settings)) as served:

            def sign_in(email=None, profile=None, **claims):
                client, identity.profile = served.http(), profile or {}
                identity.claims = claims | ({"email": email} if email else {})
                link = re.search(r'href="(/sign-in/provider[^"]*)', client.get("/chat/shop").text)[1]
                return client.get(link)

            assert sign_in("ann@example.org").url.path == "/chat/shop"
            ann = {"email": "ann@example.org"}
            assert sign_in(profile=ann).url.path == "/chat/shop"
            assert sign_in(profile=ann | {"sub": "someone else"}).status_code == sign_in().status_code == 401
            assert sign_in("ann@example.org", {"email_verified": False}).status_code == 403
            assert sign_in("ann@example.org", sub="a newcomer with her address").status_code == 403
            assert sign_in("bob@example.org").status_code == 403
            assert sign_in("ann@example.org", email_verified=False).status_code == 403
            assert sign_in("ann@example.org", aud="another client").status_code == 401
            assert served.http().get("/oauth2callback?code=a&state=b").status_code == 401
            assert served.http().post("/sign-in", data={"name": "ann@example.org", "password": ""}).status_code == 401


def test_the_picker_limits_a_question_and_stays_set(served):
    client = served.http()
    assert 'value="documents/warranty.md"' in (offered := client.get("/chat/shop").text) and "bonus" not in offered
    page = client.post("/chat/shop", data={"question": "2 + 2", "within": ["tables/prices.csv"]}).text
    assert served.runs()[0].asked.within == ["tables/prices.csv"]
    assert 'value="tables/prices.csv" checked' in page and "Limited to tables/prices.csv" in page
