import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tools import search_replies as replies
from tools.local_web import Reply

from aiguillage import AiguillageError
from aiguillage.theme import load_theme
from aiguillage.tools.search.results import DIGEST_CHARACTERS, merge
from aiguillage.tools.web import switch_web_search, web_tools

TIDES = ("Tides", "https://sea.test/tides", "The moon pulls the sea.")
SEARCHES = ["search_engine", "search_wikipedia", "search_arxiv"]


@pytest.fixture
def theme(theme_with, local_search):
    return theme_with(web_search={**local_search, "contact": "me@example.org"})


@pytest.fixture
def duck_theme(theme_with, web, monkeypatch):
    monkeypatch.setattr("ddgs.engines.duckduckgo.Duckduckgo.search_url", web.url)
    return theme_with(web_search={"enabled": True, "timeout": 1})


def test_search_is_off_until_switched_on_and_labelled_as_leaving(theme_with, local_search, web, call):
    assert not any(tool.enabled for tool in web_tools(load_theme()).tools)
    theme = theme_with(web_search={**local_search, "enabled": False})
    with pytest.raises(AiguillageError, match="switched off"):
        call(theme, "search_engine", query="tides")
    assert not web.requests
    switch_web_search(theme, True)
    assert theme.config.web_search.searxng_url == web.url
    assert [tool.name for tool in web_tools(theme).tools if tool.enabled and tool.leaves_machine] == SEARCHES


def test_searxng_is_asked_for_json_in_the_language_of_the_question(theme, web, call):
    web.gives(replies.searxng(TIDES, ("Script", "javascript:void(0)", "")))
    found = call(theme, "search_engine", in_language="fr", query="!!marées", page=2)
    assert found["results"] == [dict(zip(("title", "url", "snippet"), TIDES, strict=True))]
    assert web.requests[0].path == "/search"
    assert web.requests[0].query == {"q": "marées", "format": "json", "language": "fr", "pageno": "2"}


def test_duckduckgo_goes_through_ddgs(duck_theme, web, call):
    web.gives(replies.duckduckgo(TIDES), replies.duckduckgo())
    assert call(duck_theme, "search_engine", query="tides")["results"][0]["url"] == TIDES[1]
    assert call(duck_theme, "search_engine", query="tides", page=2) == {"results": [], "more": False}
    assert (web.requests[1].query["q"], web.requests[1].query["s"]) == ("tides", "10")


@pytest.mark.parametrize(
    ("reply", "message"),
    [(Reply(status=202), "rate-limiting"), (Reply(status=429), "rate-limiting"), (Reply(stall=True), "did not answer")],
)
def test_a_refusal_by_duckduckgo_is_not_taken_for_an_empty_result(duck_theme, web, call, reply, message):
    web.gives(reply)
    with pytest.raises(AiguillageError, match=f"DuckDuckGo.*{message}"):
        call(duck_theme, "search_engine", query="tides")


@pytest.mark.parametrize("status", [403, 429])
def test_wikipedia_asks_for_a_contact_not_for_credentials(theme_with, local_search, web, call, monkeypatch, status):
    theme = theme_with(web_search={**local_search, "timeout": 0.5})
    web.gives(Reply(status=status))
    with pytest.raises(AiguillageError, match=r"no contact.*web_search\.contact"):
        call(theme, "search_wikipedia", query="tide")
    if status == 403:
        monkeypatch.setenv("AIGUILLAGE_CONTACT", "me@example.org")
        with pytest.raises(AiguillageError, match="refuses this program"):
            call(theme, "search_wikipedia", query="tide")
        assert "(me@example.org)" in web.requests[-1].headers["User-Agent"]


def test_wikipedia_gives_ranked_introductions_in_either_language(theme, web, call):
    web.gives(replies.wikipedia(("Marée", "La mer monte."), ("Homonymes", ""), ("Lune", "Un astre."), next_offset=3))
    found = call(theme, "search_wikipedia", in_language="fr", query="marée")
    assert ([item["title"] for item in found["results"]], found["more"]) == (["Marée", "Lune"], True)
    call(theme, "search_wikipedia", in_language="fr", query="tide", language="en", page=2)
    assert [(sent.path, sent.query["gsroffset"]) for sent in web.requests] == [
        ("/fr/api.php", "0"),
        ("/en/api.php", "3"),
    ]
    assert re.fullmatch(r"Aiguillage/\S+ \(me@example.org\) httpx/\S+", web.requests[0].headers["User-Agent"])


def test_requests_to_wikipedia_go_one_at_a_time(theme, web, call):
    alone = threading.Lock()

    def reply(request):
        if not alone.acquire(blocking=False):
            return Reply(status=400)
        time.sleep(0.05)
        alone.release()
        return replies.wikipedia()

    web.gives(reply)
    with ThreadPoolExecutor(3) as pool:
        assert len(list(pool.map(lambda query: call(theme, "search_wikipedia", query=query), "abc"))) == 3


def test_arxiv_is_paged_and_asked_once_in_three_seconds(theme, web, call):
    web.gives(replies.arxiv(("Tidal\n  locking", "https://arxiv.test/abs/1", "Moons."), total=7))
    first = call(theme, "search_arxiv", query='tides of "icy" moons')
    second = call(theme, "search_arxiv", query="tides", newest=True, page=2)
    assert first["results"] == [
        {
            "title": "Tidal locking",
            "url": "https://arxiv.test/abs/1",
            "snippet": "Moons.",
            "authors": "A. Héron, B. Grue",
            "date": "2024-05-06",
        }
    ]
    assert (first["more"], second["more"]) == (True, False)
    assert web.requests[0].query["search_query"] == "all:tides AND all:icy AND all:moons"
    assert (web.requests[1].query["start"], web.requests[1].query["sortBy"]) == ("5", "submittedDate")
    assert web.requests[1].at - web.requests[0].at >= 3


@pytest.mark.parametrize(
    ("tool", "reply"),
    list(zip(SEARCHES, [replies.searxng(), replies.wikipedia(), replies.arxiv()], strict=True)),
    ids=SEARCHES,
)
def test_an_empty_reply_is_no_result(theme, web, call, tool, reply):
    web.gives(reply)
    assert call(theme, tool, query="tides") == {"results": [], "more": False}


@pytest.mark.parametrize("tool", SEARCHES)
def test_after_a_429_the_service_is_left_alone_for_as_long_as_it_asked(theme, web, call, tool):
    web.gives(Reply(status=429, headers={"Retry-After": "900"}))
    for _ in range(2):
        with pytest.raises(AiguillageError, match=r"rate-limiting.*Try again in \d{3} s"):
            call(theme, tool, query="tides")
    assert len(web.requests) == 1


@pytest.mark.parametrize("tool", SEARCHES)
def test_a_slow_service_is_a_named_error(theme_with, local_search, web, call, tool):
    web.gives(Reply(stall=True))
    with pytest.raises(AiguillageError, match=r"The search on \w+ failed.*did not answer within"):
        call(theme_with(web_search={**local_search, "timeout": 0.3}), tool, query="tides")


@pytest.mark.parametrize(
    ("tool", "reply", "message"),
    [
        ("search_engine", Reply(status=403), "search.formats"),
        ("search_engine", replies.searxng(down=[["one", "Suspended: too many requests"]]), "rate-limiting"),
        ("search_engine", replies.searxng(down=[["one", "timeout"]]), "one: timeout"),
        ("search_engine", "<html></html>", "not the JSON expected"),
        ("search_wikipedia", {"error": {"code": "ratelimited", "info": "Wait."}}, "rate-limiting"),
        ("search_wikipedia", {"error": {"code": "badvalue", "info": "Bad offset."}}, "Bad offset"),
        ("search_arxiv", replies.arxiv(("Error", "http://arxiv.test/api/errors#id", "bad id")), "bad id"),
        ("search_arxiv", "<html></html>", "not an Atom feed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_failure_in_a_replys_body_is_not_taken_for_results(theme, web, call, tool, reply, message):
    web.gives(reply)
    with pytest.raises(AiguillageError, match=message):
        call(theme, tool, query="tides")


def page(url, title="Page", snippet=""):
    return {"title": title, "url": url, "snippet": snippet}


def test_merging_takes_each_searchs_best_first_and_each_page_once():
    mirrored = "The same long paragraph, word for word, as two sites that copy one another would show it."
    first = [page("https://a.test/x"), page("https://b.test/?id=1", snippet=mirrored), page("https://b.test/?id=2")]
    second = [
        page("https://c.test"),
        page("http://www.a.test/x/?utm_source=z#top"),
        page("https://d.test", "D", mirrored),
    ]
    urls = [item["url"] for item in merge([first, second], 10)["results"]]
    assert urls == ["https://a.test/x", "https://c.test", "https://b.test/?id=1", "https://b.test/?id=2"]


def test_the_model_gets_a_short_text_and_a_title_cannot_bring_its_own_link():
    pages = [page(f"https://a.test/{n} (b)", "![x](https://b.test/i.png)", f"{n} " + "word " * 300) for n in range(5)]
    merged = merge([pages], 5)
    assert len(merged["digest"]) <= DIGEST_CHARACTERS + 20
    assert merged["digest"].count("\n") == 4
    assert merged["links"].startswith(r"- [!\[x\](https://b.test/i.png)](https://a.test/0%20%28b%29)")
