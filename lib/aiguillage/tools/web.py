"""Web search, Wikipedia and arXiv, as tools. They are off until web_search is switched on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from aiguillage.errors import ToolError
from aiguillage.language.text import Language
from aiguillage.runs.context import RunContext
from aiguillage.system.addresses import FetchError
from aiguillage.theme import Theme
from aiguillage.tools.search.results import Page, Result, merge
from aiguillage.tools.tool import Loaded, Tool

_MOST_RESULTS = 10
# Each request keeps to its own limit and says what was late; the gate's is a backstop.
_GATE_MARGIN = 10
_QUERY = {"query": {"type": "string", "minLength": 1, "maxLength": 500}}
_PAGE = {"page": {"type": "integer", "minimum": 1, "default": 1}}
_RESULT = {"type": "object", "required": ["title", "url"], "additionalProperties": {"type": "string"}}
_SEARCHES = {"type": "array", "items": {"type": "array", "items": _RESULT}}


def web_tools(theme: Theme) -> Loaded:
    config = theme.config.web_search

    def search_tool(function: Callable[..., Any], description: str, **more: Any) -> Tool:
        return Tool(
            function.__name__,
            description,
            {"type": "object", "properties": {**_QUERY, **more, **_PAGE}, "required": ["query"]},
            partial(function, theme),
            "web",
            timeout=config.timeout + _GATE_MARGIN,
            leaves_machine=True,
            needs_context=True,
            plans_only=function is search_engine,  # the agent is offered the web_search plan in its place
            enabled=config.enabled,
        )

    merging = {"searches": _SEARCHES, "limit": {"type": "integer", "minimum": 1, "default": 5}}
    return Loaded(
        [
            search_tool(search_engine, "Sends one query to the web search engine."),
            search_tool(search_wikipedia, "Looks a subject up in Wikipedia.", language={"enum": ["fr", "en"]}),
            search_tool(search_arxiv, "Finds scientific papers from English keywords.", newest={"type": "boolean"}),
            Tool(
                "merge_results",
                "Merges the results of several searches, each page once.",
                {"type": "object", "properties": merging, "required": ["searches"]},
                merge_results,
                "web",
                plans_only=True,
                enabled=config.enabled,
            ),
        ]
    )


def switch_web_search(theme: Theme, on: bool) -> None:
    def change(settings: dict[str, Any]) -> None:
        if isinstance(settings.get("web_search"), dict):
            settings["web_search"]["enabled"] = on
        else:
            settings["web_search"] = {"enabled": on}

    theme.edit_config(change, note=f"web search {'on' if on else 'off'}")


def search_engine(theme: Theme, context: RunContext, query: str, page: int = 1) -> dict[str, Any]:
    from aiguillage.tools.search.engines import duckduckgo, searxng

    config = theme.config.web_search
    if config.searxng_url:
        return _search(context, "SearXNG", lambda: searxng(config, theme.home, query, context.language, int(page)))
    return _search(context, "DuckDuckGo", lambda: duckduckgo(config, query, context.language, int(page)))


def search_wikipedia(
    theme: Theme, context: RunContext, query: str, language: Language | None = None, page: int = 1
) -> dict[str, Any]:
    from aiguillage.tools.search.wikipedia import wikipedia

    config, edition = theme.config.web_search, language or context.language
    return _search(context, "Wikipedia", lambda: wikipedia(config, theme.home, query, edition, int(page)))


def search_arxiv(theme: Theme, context: RunContext, query: str, newest: bool = False, page: int = 1) -> dict[str, Any]:
    from aiguillage.tools.search.arxiv import arxiv

    return _search(context, "arXiv", lambda: arxiv(theme.config.web_search, theme.home, query, newest, int(page)))


def merge_results(searches: list[list[Result]], limit: int = 5) -> dict[str, Any]:
    return merge(searches, int(limit))


def _search(context: RunContext, service: str, search: Callable[[], Page]) -> dict[str, Any]:
    try:
        page = search()
    except FetchError as error:
        if error.status != 429:
            failed = context.say("The search on {service} failed.", service=service)
            raise ToolError("{failed} {error}", failed=failed, error=error) from None
        wait = f"{error.retry_after:.0f} s" if error.retry_after else context.say("a while")
        raise ToolError(
            context.say(
                "{service} is rate-limiting requests, so there is no result. Try again in {wait}.",
                service=service,
                wait=wait,
            )
        ) from None
    return {"results": page.results[:_MOST_RESULTS], "more": page.more}
