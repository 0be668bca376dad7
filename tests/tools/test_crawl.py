from tools.local_web import Reply

from aiguillage import ChatEngine


def test_a_second_crawl_drops_what_the_site_has_dropped_and_nothing_else(web, make_theme):
    def page(text, *links):
        anchors = "".join(f'<a href="/{link}">{link}</a>' for link in links)
        return Reply(f"<html><body><p>{text}</p>{anchors}</body></html>", headers={"Content-Type": "text/html"})

    def pages():
        return {name.rpartition("/")[2].removesuffix(".html") for name in engine.theme.files("documents")}

    names = ["deleted", "dead", "moved", "hidden", "broken", "soft"]
    site = {"/": page("Welcome.", *names)} | {f"/{name}": page(f"The {name} kayak costs 12 euros.") for name in names}
    web.gives(lambda request: site.get(request.path, Reply(status=404)))
    engine = ChatEngine(make_theme({"theme.yaml": "retrieval: {embedder: none}"}))
    engine.knowledge.add_site(f"{web.url}/", 1)
    assert pages() == {"index", *names} and engine.search("deleted")

    del site["/deleted"], site["/dead"]
    site["/"] = site["/soft"] = page("Welcome again.", "dead")
    site |= {"/new": site["/moved"], "/moved": Reply(status=301, headers={"Location": "/new"})}
    site["/broken"] = Reply(status=500)
    assert engine.knowledge.add_site(f"{web.url}/").removed == []
    added = engine.knowledge.add_site(f"{web.url}/", 1)
    assert pages() == {"index", "new", "hidden", "broken"} and len(added.removed) == 4
    assert set(added.problems) == {f"{web.url}/dead", f"{web.url}/broken"}
    assert not any("deleted" in passage.text for passage in engine.search("deleted kayak"))
    assert sum(entry.cause == "removed" for entry in engine.theme.bin.entries()) == 4

    web.gives(Reply(status=503, headers={"Retry-After": "999"}))
    assert engine.knowledge.add_site(f"{web.url}/", 1).removed == []
