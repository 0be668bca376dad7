"""Replies in the forms that the search services document. Their content is made up."""


def searxng(*pages, down=()):
    results = [{"url": url, "title": title, "content": text, "engine": "test"} for title, url, text in pages]
    return {"query": "q", "results": results, "answers": [], "infoboxes": [], "unresponsive_engines": list(down)}


def duckduckgo(*pages):
    blocks = [
        f'<div class="links_main result__body"><h2><a href="{url}">{title}</a></h2><a href="{url}">{text}</a></div>'
        for title, url, text in pages
    ]
    return f"<html><body>{''.join(blocks)}</body></html>"


def wikipedia(*articles, next_offset=None):
    """Given by rank; sent in reverse, since the API keeps no order."""
    pages = [
        {"ns": 0, "title": title, "index": rank, "extract": text, "fullurl": f"https://wiki.test/wiki/{title}"}
        | ({} if text else {"pageprops": {"disambiguation": ""}})
        for rank, (title, text) in enumerate(articles, 1)
    ]
    more = {"continue": {"gsroffset": next_offset, "continue": "gsroffset||"}} if next_offset else {}
    return {"batchcomplete": True, **more, **({"query": {"pages": pages[::-1]}} if pages else {})}


def arxiv(*papers, total=None):
    entries = [
        f"""<entry><id>{url}</id><title>{title}</title><summary>{text}</summary>
        <published>2024-05-06T10:00:00Z</published><link href="{url}" rel="alternate" type="text/html"/>
        <link title="pdf" href="{url}.pdf" rel="related" type="application/pdf"/>
        <author><name>A. Héron</name></author><author><name>B. Grue</name></author></entry>"""
        for title, url, text in papers
    ]
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
    <opensearch:totalResults>{total or len(papers)}</opensearch:totalResults>{"".join(entries)}</feed>"""
