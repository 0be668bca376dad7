import json

import pytest

from aiguillage.errors import AiguillageError
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import Chart, Finished, Passage, Table, Thought, ToolFinished
from aiguillage.runs.overview import overview, tool_usage
from aiguillage.runs.search import RunFilter, search_runs, themes_with_runs


@pytest.fixture
def conversations(store):
    return Conversations(store, "general")


def test_conversations_are_listed_renamed_and_exported(store, save, conversations):
    rated = save("First\nquestion", "![x](http://127.0.0.1/x.png) $1 <b>", conversation="a")
    save("Other", conversation="b"), save("Second", conversation="a"), save(conversation="lab", live=False)
    assert [(one.title, one.runs) for one in conversations.latest()] == [("First question", 2), ("Other", 1)]
    conversations.rename("a", " Budget ")
    store.rate(rated, False, "It is 5.")
    assert conversations.export("a").startswith("# Budget\n\n> First\n> question\n\n!\\[x]")
    runs = json.loads(conversations.export("a", "json"))["runs"]
    assert [run["rating"] for run in runs] == [{"good": False, "correction": "It is 5."}, None]
    for conversation, title in (("a", " "), ("missing", "Title")):
        with pytest.raises(AiguillageError):
            conversations.rename(conversation, title)


def test_deleting_leaves_no_text_and_stops_a_run_under_way(home, store, save, conversations):
    save("my diagnosis", conversation="a")
    running, kept = save(conversation="a", stop=None), save(conversation="a", theme="other")
    conversations.delete("a")
    assert store.cancel_requested(running)
    store.append(running, Finished(stop="cancelled", answer="my diagnosis"))
    assert conversations.latest() == [] and [run.id for run in search_runs(store).runs] == [kept]
    assert not any(b"diagnosis" in file.read_bytes() for file in home.iterdir())


def test_filters_words_and_pages(store, save):
    warranty = save("Durée de la GARANTIE ?", "Dix ans, à 100 %.", track="tool")
    unknown = save("Wifi?", stop="not_found", track="react", theme="atelier")
    trial = save(live=False)
    sums = [save() for _ in range(5)]
    store.rate(warranty, True), store.rate(unknown, False), store.rate(sums[0], True), store.rate(sums[0], None)

    def found(**wanted):
        return [run.id for run in search_runs(store, RunFilter(**wanted)).runs]

    assert found(text="garantie duree dix") == found(text="%") == found(text=warranty) == [warranty]
    assert found(track="tool") == found(rating="good") == [warranty]
    assert found(theme="atelier") == found(stop="not_found") == found(rating="bad") == [unknown]
    assert found(live=False) == [trial] and found(rating="unrated") == sums[::-1] and found(text="nothing") == []
    last = search_runs(store, page=99, size=3)
    assert (last.page, last.pages, last.total, [run.id for run in last.runs]) == (3, 3, 7, [warranty])
    assert themes_with_runs(store) == ["atelier", "general"]


def test_the_overview_counts_live_runs_and_groups_questions_that_differ_by_a_number(store, save):
    assert overview(store).runs == 0
    save(), save(live=False, model_seconds=99), save(theme="other")
    save("Price of 3 bikes?", track="react", model_seconds=4)
    latest = save("price of 1 200 bikes", track="react", model_seconds=6)
    save("Wifi?", track="tool", stop="not_found", model_seconds=20)
    figures = overview(store, "general")
    assert figures.tracks == {"direct": 1, "tool": 1, "react": 2}
    assert figures.model_seconds == sum(period.model_seconds for period in figures.periods) == 30
    assert (figures.energy.joules, figures.energy.source) == (30, "estimated")
    assert [(one.run_id, one.count, one.model_seconds) for one in figures.expensive] == [(latest, 2, 10)]
    assert [one.question for one in figures.unanswered] == ["Wifi?"]


def test_a_tool_is_as_healthy_as_its_latest_call(store, save):
    def call(tool, at, **outcome):
        return ToolFinished(call_id="1", tool=tool, arguments={}, at=at, **outcome)

    save(steps=[call("a", 1, error="down"), call("a", 2, result={}), call("b", 1, result={}), call("b", 2, error="no")])
    save(steps=[call("c", 1, result={})], live=False)
    usage = {name: (one.calls, one.failures, one.last_error) for name, one in tool_usage(store, "general").items()}
    assert usage == {"a": (2, 1, None), "b": (2, 1, "no")}


def test_a_notebook_shows_every_text_as_text(store, save):
    markup = "<img src=x>"
    call = ToolFinished(call_id="1", tool=markup, arguments={markup: markup}, result={markup: markup})
    run_id = save(markup, markup, steps=[Thought(text=markup), call], model_seconds=1, stop=None)
    displays = [Table(rows=[{markup: markup}]), Chart(title=markup, x=[1, 2], y=[5, 5], flagged=[1])]
    sources = [Passage(source=markup, text=markup, heading=markup)]
    store.append(
        run_id, Finished(stop="answered", answer=markup, displays=displays, sources=sources, unverified=[markup])
    )
    html = store.get(run_id)._repr_html_()
    assert "<img" not in html and "<td>&lt;img src=x&gt;</td>" in html
    assert "<circle" in html and "10 J (estimated)" in html
