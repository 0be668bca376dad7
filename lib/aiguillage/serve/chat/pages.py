"""Drawing a template in the visitor's language. Jinja escapes every value."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from aiguillage.language.text import as_json
from aiguillage.runs.answer_text import answer_markdown
from aiguillage.runs.conversations import citation
from aiguillage.runs.run_html import chart_html
from aiguillage.serve import reply
from aiguillage.serve.guard import desk_of
from aiguillage.system.catalogues import catalogue, languages, preferred_language
from aiguillage.system.safe_html import answer_html, passage_html
from aiguillage.tools.observations import passages_seen

_HERE = Path(__file__).parent
_LANGUAGE_COOKIE = "aiguillage_language"
_A_YEAR = 365 * 86_400
STATIC = Mount("/static", StaticFiles(directory=_HERE / "static"))


def page(
    request: Request, template: str, *, status: int = 200, headers: Mapping[str, str] | None = None, **values: Any
) -> HTMLResponse:
    language = _language(request)
    words = catalogue(language)
    given = {"language": language, "t": words.text, "translate": words.translate, "error": None, **values}
    given["as_told"] = desk_of(request).as_told
    response = HTMLResponse(_templates().get_template(template).render(given), status, headers)
    if request.query_params.get("lang") == language:
        response.set_cookie(_LANGUAGE_COOKIE, language, max_age=_A_YEAR)
    return response


def _language(request: Request) -> str:
    chosen = request.query_params.get("lang", ""), request.cookies.get(_LANGUAGE_COOKIE, "")
    return preferred_language(request.headers.get("accept-language", ""), *chosen)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (answer_html, passage_html, chart_html, citation, passages_seen, languages, as_json)
    of_a_reply = (answer_markdown, reply.warnings_of, reply.cell_text)
    templates.globals |= {helper.__name__: helper for helper in (*helpers, *of_a_reply)}
    templates.globals["MOST_ROWS"] = reply.MOST_ROWS
    return templates
