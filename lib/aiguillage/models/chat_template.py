"""A Hugging Face model's chat template, and its like for Ollama, which runs no Jinja."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

_MARK = re.compile("\x01([A-Z0-9]+)\x02")
_END_OF_TURN = re.compile(r"\s*(<[^<>\s]+>|\[[^\[\]\s]+\])")


@dataclass(frozen=True)
class Template:
    text: str | None = None
    """None leaves the choice to Ollama."""
    stop: list[str] = field(default_factory=list)


def jinja_template(folder: Path) -> str:
    """Empty for a base model, which was not trained to chat."""
    if (path := folder / "chat_template.jinja").exists():
        return path.read_text(encoding="utf-8")
    settings = read_settings(folder / "chat_template.json") | read_settings(folder / "tokenizer_config.json")
    given = settings.get("chat_template") or ""
    if isinstance(given, list):
        return next((each["template"] for each in given if each.get("name") == "default"), "")
    return given


def ollama_template(folder: Path) -> Template:
    """Ours for the ChatML family, with tools, and thinking off where there is that switch. Else the model's own."""
    jinja = jinja_template(folder)
    if "<|im_start|>" in jinja:
        name = "chatml_no_think.gotmpl" if "Reasoning Mode" in jinja else "chatml.gotmpl"
        return Template(Path(__file__).with_name(name).read_text(encoding="utf-8"), ["<|im_start|>", "<|im_end|>"])
    end = special_token(folder, "eos_token")
    turns = [("user", "U1"), ("assistant", "A"), ("user", "U2")]
    # Some templates refuse a system turn, or move it: it then goes before the first question.
    for marked in ([("system", "S"), *turns], turns):
        with suppress(Exception):  # a template is a program, and may raise anything
            pieces = _MARK.split(_with_marks(jinja, marked, end))
            if pieces[1::2] == [mark for _, mark in marked]:
                return _from_pieces(pieces[::2])
    return Template()


def rendered(jinja: str, **values: Any) -> str:
    """Runs a chat template as Hugging Face does."""
    return _compiled(jinja).render(add_generation_prompt=True, **values)


@lru_cache(maxsize=4)
def _compiled(jinja: str) -> Any:
    from jinja2 import TemplateError
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    def refuse(message: str) -> None:
        raise TemplateError(message)

    environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    environment.add_extension("jinja2.ext.loopcontrols")
    environment.globals["raise_exception"] = refuse
    environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)  # Jinja's own escapes for HTML
    # A `generation` block only marks what a model is trained on.
    plain = re.sub(
        r"(\{%-?\s*)(end)?generation(?=\s*-?%\})", lambda tag: tag[1] + ("endif" if tag[2] else "if true"), jinja
    )
    return environment.from_string(plain)


def special_token(folder: Path, name: str) -> str:
    token = read_settings(folder / "tokenizer_config.json").get(name) or ""
    return token.get("content", "") if isinstance(token, dict) else token


def _with_marks(jinja: str, turns: list[tuple[str, str]], end: str) -> str:
    messages = [{"role": role, "content": f"\x01{mark}\x02"} for role, mark in turns]
    # The server adds the first token.
    return rendered(
        jinja, messages=messages, enable_thinking=False, bos_token="", eos_token=end, strftime_now=lambda style: "\x03"
    )


def _from_pieces(pieces: list[str]) -> Template:
    """`pieces` are what the template wrote around the turns."""
    written = [_literal(piece) for piece in pieces]
    *head, to_assistant, to_user, tail = written
    opening = "{{ .System }}".join(head) if len(head) > 1 else head[0] + "{{ with .System }}{{ . }}\n\n{{ end }}"
    text = (
        opening + '{{ $replied := false }}{{ range .Messages }}{{ if eq .Role "assistant" }}'
        f"{to_assistant}"
        '{{ .Content }}{{ $replied = true }}{{ else if ne .Role "system" }}{{ if $replied }}'
        f"{to_user}"
        "{{ end }}{{ .Content }}{{ end }}{{ end }}" + tail
    )
    return Template(text, _END_OF_TURN.findall(pieces[-2])[:1])


def _literal(piece: str) -> str:
    return re.sub(r"\{(?=\{|$)", '{{ "{" }}', piece).replace("\x03", "{{ currentDate }}")


def read_settings(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
