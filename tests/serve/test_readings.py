"""A colleague changes a reading, with no script."""

from misreading import FILES, QUESTION
from served import PASSWORD, new_theme, serving
from waiting import eventually

from aiguillage import review_queue


def test_only_whoever_asked_changes_a_reading_and_the_owner_hears_of_it(accounts):
    town = new_theme("town", FILES)
    for name in ("ann", "bob"):
        accounts.add_person(name, [town], PASSWORD, may_approve=False)
    with serving(town) as served:
        ann, bob = served.http("ann"), served.http("bob")
        page = ann.post("/chat/town", data={"question": QUESTION})
        eventually(lambda: served.runs("town")[0].stop)
        [run] = served.runs("town")
        opening, change = {"run": run.id, "part": "filter 2"}, {"part": "filter", "value": ["carburants", ""]}
        assert "Parcs &lt;b&gt;*" in ann.get(page.url.path, params={**opening, "column": "service"}).text
        assert ann.get(page.url.path, params={**opening, "part": "select"}).status_code == 409
        assert bob.get(f"/runs/{run.id}", params=opening).status_code == 404
        assert bob.post(f"/runs/{run.id}/revise", data=change).status_code == 404

        refused = ann.post(f"/runs/{run.id}/revise", data={**change, "value": "<i>carburan"})
        assert refused.status_code == 400 and 'value="&lt;i&gt;carburan"' in refused.text
        assert "Closest: CARBURANTS" in refused.text and len(served.runs("town")) == 1

        ann.post(f"/runs/{run.id}/revise", data={**change, "select": "SELECT 1", "asker": "bob"})
        eventually(lambda: served.runs("town")[0].stop)
        page = ann.get(page.url.path)
        assert "140" in page.text and "Filtre : Nature CARBURANTS" in page.text and "SELECT" not in page.text
    [[item]] = [group.items for group in review_queue(town)]
    assert (item.person, item.question, item.is_revision) == ("ann", QUESTION, True)
