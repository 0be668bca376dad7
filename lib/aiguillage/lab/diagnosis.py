"""What `aiguillage doctor` and `aiguillage theme check` look at. Nothing here installs or downloads."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from aiguillage.documents.originals import find_original
from aiguillage.engine import ChatEngine
from aiguillage.errors import AiguillageError
from aiguillage.lab.cases import theme_cases
from aiguillage.learning.vocabulary import glossary_problems
from aiguillage.messages import msg
from aiguillage.models import ollama_server, provision
from aiguillage.models.builtin import client
from aiguillage.models.engines import engine_for, faster_engine_command, openai_url
from aiguillage.models.ollama_install import installed_ollama
from aiguillage.routing.check import check_plans
from aiguillage.runs import phoenix
from aiguillage.settings import cache_dir, home_dir
from aiguillage.system.files import ensure_dir, storing
from aiguillage.tables import Tables
from aiguillage.theme.approved import approved_in
from aiguillage.theme.prompts import PROMPTS

State = Literal["ok", "note", "fault"]
_CORE_PACKAGES = ("streamlit", "llama-index-core", "llama-index-llms-ollama", "arize-phoenix")
_GIGABYTES_FOR_A_MODEL = 13


@dataclass(frozen=True)
class Finding:
    part: str
    state: State
    detail: str


def diagnose(theme: str) -> Iterator[Finding]:
    checks: dict[str, Callable[[], tuple[State, str]]] = {
        "Packages": _packages,
        "Home": lambda: _folder(home_dir(), needed=1),
        "Cache": lambda: _folder(cache_dir(), needed=_GIGABYTES_FOR_A_MODEL),
        "Model server": lambda: _server(ChatEngine(theme).assistant.model),
        "Model": lambda: _model(ChatEngine(theme)),
        "Theme": lambda: _theme(ChatEngine(theme)),
        "Documents": lambda: _documents(ChatEngine(theme)),
        "Phoenix": lambda: _phoenix(ChatEngine(theme)),
    }
    for part, check in checks.items():
        try:
            yield Finding(part, *check())
        except AiguillageError as error:
            yield Finding(part, "fault", str(error))


def theme_problems(engine: ChatEngine) -> list[str]:
    problems = [*engine.toolbox.problems(), *check_plans(engine.router), *Tables(engine.theme).problems()]
    problems += Tables(engine.theme).stale_notes()
    unknown = [name for name in engine.theme.config.documents if not find_original(engine.theme, name)]
    problems += [
        f"theme.yaml dates or archives '{name}', which is not in documents/. Check its name." for name in unknown
    ]
    problems += engine.prompts.unread_files()
    readers: list[Callable[[], object]] = [partial(read, engine.theme) for read in (theme_cases, approved_in)]
    readers.append(lambda: problems.extend(glossary_problems(engine.theme)))
    readers += [partial(engine.prompts.get, name) for name in PROMPTS]
    for read in readers:
        try:
            read()
        except AiguillageError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _packages() -> tuple[State, str]:
    try:
        found = [f"{name} {version(name)}" for name in _CORE_PACKAGES]
    except PackageNotFoundError as error:
        return "fault", f"{error}. Install Aiguillage again; in a checkout, delete .venv and use ./run."
    return "ok", ", ".join([f"Python {sys.version.split()[0]}", *found])


def _folder(path: Path, needed: int) -> tuple[State, str]:
    with storing(path), tempfile.TemporaryFile(dir=ensure_dir(path)):
        free = shutil.disk_usage(path).free / 1e9
    if free < needed:
        return "note", f"{path} has {free:.1f} GB free, and may need {needed}. Free some space."
    return "ok", f"{path} ({free:.0f} GB free)"


def _server(wanted: str | None) -> tuple[State, str]:
    if (engine := engine_for(wanted)) == "builtin":
        running = client.process().running()
        state = (
            f"running in {running[0].memory_info().rss / 1e9:.1f} GB" if running else "which starts when it is needed"
        )
        return "ok", f"The built-in engine, {state}."
    if engine == "openai":
        provision.find_model(None)
        return "ok", f"OpenAI-compatible, at {openai_url()}"
    if command := ollama_server.is_installed() and faster_engine_command(wanted):
        return "note", f"Ollama. The built-in engine reads about three times as fast. To move to it, run `{command}`."
    if url := ollama_server.server_url() if ollama_server.configured_url() else ollama_server.running_url():
        return "ok", f"Ollama at {url}"
    if program := shutil.which("ollama") or installed_ollama(ollama_server.server_dir()):
        return "ok", f"Ollama ({program}) starts when a question needs it."
    return "note", "Ollama is not installed yet. The first question installs it, as does `aiguillage model setup`."


def _model(engine: ChatEngine) -> tuple[State, str]:
    if (llm := engine.assistant.llm) is not None:
        return "ok", f"{type(llm).__name__}, from tools.py"
    wanted = engine.assistant.model
    if endpoint := provision.find_model(wanted):
        if endpoint.remote_host:
            return "note", msg(
                "{model} is a cloud model: whole prompts go to {host}.", model=endpoint.model, host=endpoint.remote_host
            )
        return "ok", f"{endpoint.model} ({', '.join(endpoint.capabilities)})"
    cure = f"Run `aiguillage model setup{f' {wanted}' if wanted else ''}`. Direct answers work meanwhile."
    if engine_for(wanted) == "builtin":
        return "note", f"{wanted or 'The default model'} is not fetched yet. {cure}"
    if ollama_server.running_url():
        return "fault", f"Ollama does not have {wanted or 'a chat model'}. {cure}"
    return "note", f"Not checked, since no server is running. {cure}"


def _theme(engine: ChatEngine) -> tuple[State, str]:
    if problems := theme_problems(engine):
        return "fault", "\n      ".join(problems)
    return "ok", f"{engine.theme.name}: {len(engine.toolbox.offered())} tools, {len(engine.plans.plans)} plans"


def _documents(engine: ChatEngine) -> tuple[State, str]:
    if (retriever := engine.toolbox.retriever) is not None:
        engine.search("test", k=1)
        return "ok", f"{type(retriever).__name__}, from tools.py, answers"
    files = engine.knowledge.files()
    if failed := [f"{file.source}: {file.problem}" for file in files if file.state == "failed"]:
        return "fault", "\n      ".join(failed)
    if waiting := sum(file.state != "ready" for file in files):
        return (
            "note",
            f"{waiting} of {len(files)} files are not fully indexed. Ask a question, or run `aiguillage ingest`.",
        )
    return "ok", f"{len(files)} files indexed"


def _phoenix(engine: ChatEngine) -> tuple[State, str]:
    status = phoenix.status(engine.store)
    if status.state == "up":
        return "ok", str(status.url)
    return (
        "note",
        f"{status.state}. {status.detail or 'It starts with the app, and runs made meanwhile are sent then.'}",
    )
