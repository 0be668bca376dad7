"""Limits a question to the files that its asker chose, or that it names."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.plans.model import QUERY, RAG
from aiguillage.routing.direct import is_general
from aiguillage.routing.router import Router
from aiguillage.runs.events import Route
from aiguillage.runs.scope import Scope
from aiguillage.theme import Theme
from aiguillage.tools.tool import ELSEWHERE

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link

Within = Sequence[str | os.PathLike[str]] | str | os.PathLike[str] | None
_PARTS = ("documents", "tables")
_FILE_NAME = re.compile(r"[\w)]\.[A-Za-z][A-Za-z\d]{1,7}\b")


def files_of(theme: Theme) -> list[str]:
    """Lists the files under documents/ and tables/, and the linked folders that are out of reach."""
    documents = list(theme.entries("documents"))
    if theme.config.linked_folders:
        from aiguillage.documents.freshness import SHARE_SECONDS
        from aiguillage.documents.ingestion import scan

        found = scan(theme, SHARE_SECONDS)
        documents = [*found.files, *found.unreachable]
    return sorted(
        [*(f"documents/{name}" for name in documents), *(f"tables/{name}" for name in theme.entries("tables"))]
    )


def choices_of(theme: Theme) -> list[str]:
    """Lists what a picker offers: the folders, each with a final slash, then the files."""
    files = files_of(theme)
    folders = {file[: slash.end()] for file in files for slash in re.finditer("/", file)}
    return [*sorted(folders), *(file for file in files if file not in folders)]


def chosen_scope(theme: Theme, within: Within, *, has_own_retriever: bool = False) -> Scope:
    """Reads `within`: paths under documents/ or tables/, with or without that start, or the name of a single file."""
    given = [within] if isinstance(within, str | os.PathLike) else [] if within is None else within
    if not isinstance(given, Sequence) or not all(isinstance(one, str | os.PathLike) for one in given):
        raise AiguillageError("within must be a list of files and folders, such as ['contracts/', 'prices.pdf'].")
    known = choices_of(theme) if given else []
    paths = [path for one in given for path in _paths(theme, os.fspath(one), known, has_own_retriever)]
    return Scope(tuple(dict.fromkeys(paths)))


def _paths(theme: Theme, written: str, known: list[str], has_own_retriever: bool) -> list[str]:
    name = written.strip().replace("\\", "/").removeprefix("./").rstrip("/")
    if Path(name).is_absolute() and (path := Path(name).resolve()).is_relative_to(theme.folder.resolve()):
        name = path.relative_to(theme.folder.resolve()).as_posix()
    meant = [name, *(f"{part}/{name}" for part in _PARTS)]
    found = [one for one in known if one.rstrip("/") in meant]
    found = found or [one for one in known if fold(one.rstrip("/")) in map(fold, meant)]
    ending = [one for one in known if fold(one.rstrip("/")).endswith(f"/{fold(name)}")]
    if not found and len(ending) > 1:
        raise AiguillageError(
            "Several files or folders are named '{name}': {names}. Give its path.",
            name=name,
            names=", ".join(ending[:5]),
        )
    # An attachment has no file of its own, nor has what an own retriever finds.
    holders = tuple(f"{one}/" for one in known if one.lower().endswith((".eml", ".msg")))
    inside = [one for one in meant if one.startswith(holders)]
    if (
        found := found
        or ending
        or inside
        or ([f"documents/{name.removeprefix('documents/')}"] if has_own_retriever and name else [])
    ):
        return found
    raise AiguillageError(
        "'{theme}' has no file or folder named '{name}'. {hint}",
        theme=theme.name,
        name=written,
        hint=did_you_mean(name, [one.partition("/")[2] or one for one in known]),
    )


def with_files_named(theme: Theme, scope: Scope, question: str) -> Scope:
    """Narrows a scope to the files whose names, ending included, stand in the question."""
    if not _FILE_NAME.search(question):
        return scope
    text, named = fold(question).replace("\\", "/"), dict[str, list[str]]()
    for file in files_of(theme):
        parts = fold(file).split("/")
        if parts[-1] in text and _FILE_NAME.search(parts[-1]):
            # As much of its path as the question gives, so that "kelso/access.md" is not every access.md.
            spellings = ("/".join(parts[start:]) for start in range(len(parts)))
            if spelt := next((one for one in spellings if _spelt(one).search(text)), None):
                named.setdefault(spelt, []).append(file)
    paths: list[str] = []
    for spelt in sorted(named, key=len, reverse=True):  # "old prices.pdf" does not name prices.pdf too
        text, count = _spelt(spelt).subn(" ", text)
        inside = [file for file in named[spelt] if Scope(scope.chosen).has(file)] if count else []
        if count and not inside:
            raise AiguillageError(
                "The question names {file}, which is not among the files that it is limited to. Add it to them.",
                file=named[spelt][0].partition("/")[2],
            )
        paths += inside
    return Scope(scope.chosen, tuple(paths)) if paths else scope


def _spelt(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./-]){re.escape(name)}(?![\w-])")


def keeps_within(router: Router, scope: Scope, route: Route) -> bool:
    """Tells whether a reading of the whole question, or a plan, can answer with nothing from outside the scope."""
    if not scope:
        return True
    plan = router.reader.library.plans.get(route.plan or "")
    steps = plan.steps if plan else []
    tools = [router.toolbox.find_local(name) for name in (plan.step_tools if plan else ())]
    given = [route.slots, *(step.arguments for step in steps), *(call.arguments for call in route.first_calls)]
    tables = {str(one["table"]) for one in given if "table" in one and "{" not in str(one["table"])}
    if tables or any(tool and tool.origin == "tables" for tool in tools):
        return bool(tables) and all(_has_table(router.theme, scope, name) for name in tables)
    is_elsewhere = any(tool is None or tool.origin in ELSEWHERE for tool in tools)
    if is_elsewhere:  # "e-mail prices.pdf to Ann" names a file, yet is no question on it
        return not scope.chosen
    return plan is None or bool(tools) or is_general(router.reader.library, plan.name)


def _has_table(theme: Theme, scope: Scope, name: str) -> bool:
    from aiguillage.tables import Tables

    return name in Tables(theme, scope).names()


def kept_within(router: Router, scope: Scope, route: Route, link: "Link | None") -> Route:
    """Gives the route if it reads the scope, or else one that does: the agent would answer from its own head."""
    from aiguillage.tracks.tables.routes import LIKELY, to_tables

    is_for_a_tool = route.leads and (link or not scope.chosen)
    has_steps = route.kind != "react" and route.plan and keeps_within(router, scope, route)
    if not scope or route.stage == QUERY or route.plan == RAG or is_for_a_tool or has_steps:
        return route
    if link and not scope.has_any("documents"):
        return to_tables(link, LIKELY).model_copy(update={"query": route.query})
    reason = msg("The question is limited to {files}.", files=", ".join(scope.paths))
    otherwise = to_tables(link, LIKELY).model_copy(update={"query": route.query}) if link else None
    return Route(kind="tool", plan=RAG, stage="documents", reason=reason, query=route.query, otherwise=otherwise)
