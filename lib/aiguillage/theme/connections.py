"""The parts of theme.yaml that reach outside the process: web services, MCP servers, web search."""

import os
import re
import shlex
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from aiguillage.errors import did_you_mean
from aiguillage.messages import msg
from aiguillage.theme.strict_yaml import Strict

PLACEHOLDER = re.compile(r"(?<!\$)\{([^{}]*)\}")
VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "j": 86400}


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    match = re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(s|min|m|h|d|j)?", value.strip().lower())
    if not match:
        raise ValueError(
            msg("'{value}' is no duration. Give seconds, or a number with s, min, h or d, as in 15 min", value=value)
        )
    return float(match[1].replace(",", ".")) * _SECONDS_IN[match[2] or "s"]


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(msg("it should start with http:// or https:// and a host"))
    if "{" in parts.netloc:
        raise ValueError(msg("the host and port cannot hold a {placeholder}. Write them out"))
    if parts.username is not None:
        raise ValueError(msg("it holds a user name. Send credentials in a header, from an environment variable"))
    _ = parts.port  # raises when it is no port number
    return url


def _words(command: Any) -> Any:
    if isinstance(command, list):
        return [str(word) if isinstance(word, int | float) else word for word in command]
    if not isinstance(command, str):
        return command
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    # A backslash before a letter escapes nothing: it is a Windows path's, where an apostrophe is no quote either.
    if os.name == "nt" or re.search(r"\\\w", command):
        words.escape, words.quotes = "", "\"'" if re.search(r"(^|\s)'", command) else '"'
    return list(words)


def _variable_name(name: str) -> str:
    bare = name.removeprefix("${").removesuffix("}")
    if not re.fullmatch(r"[A-Za-z_]\w*", bare):
        raise ValueError(msg("give the name of an environment variable, such as STOCK_TOKEN, not the secret itself"))
    return bare


Approval = Literal["allow", "ask", "deny"]
Duration = Annotated[float, Field(ge=0), BeforeValidator(_seconds)]
TimeLimit = Annotated[float, Field(gt=0), BeforeValidator(_seconds)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Command = Annotated[list[str], Field(min_length=1), BeforeValidator(_words)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


class ParamConfig(Strict):
    type: Literal["string", "number", "integer", "boolean"] = "string"
    description: str = ""
    enum: list[str | int | float] | None = None
    default: str | bool | int | float | None = None
    required: bool = True
    minimum: float | None = None
    maximum: float | None = None


class ServiceConfig(Strict):
    description: str
    url: str
    """With a `command`, only the path: the host and port are those that the command announces."""
    params: dict[str, ParamConfig] = {}
    """Those that the URL does not name go in its query string."""
    headers: dict[str, str] = {}
    command: Command | None = None
    format: Literal["auto", "json", "csv", "text"] = "auto"
    keep: str | None = None
    """The part of the reply to keep: a dotted path, or a column."""
    timestamp: str | None = None
    unit: str = ""
    unit_from: str | None = None
    max_age: Duration | None = None
    timeout: TimeLimit = 10
    max_bytes: int = Field(1_000_000, gt=0)
    retries: int = Field(2, ge=0, le=5)
    cache: Duration = 0

    @model_validator(mode="after")
    def _check_url(self) -> Self:
        if self.command and not self.url.startswith("/"):
            raise ValueError(msg("with a command, url is only a path, such as /level/{station}"))
        if not self.command:
            try:
                _web_address(self.url)
            except ValueError as fault:
                raise ValueError(msg("url is faulty: {fault}", fault=fault)) from None
        for name in PLACEHOLDER.findall(self.url):
            if name not in self.params:
                raise ValueError(
                    msg("url has {{name}}, which params lacks. {hint}", name=name, hint=did_you_mean(name, self.params))
                )
            if not self.params[name].required and self.params[name].default is None:
                raise ValueError(msg("url needs {{name}}: make it required, or give it a default", name=name))
        return self


class OAuthConfig(Strict):
    scope: str | None = None
    client_id: str | None = None
    """For a server that does not register clients by itself."""
    client_secret_env: VariableName | None = None
    issuer: WebAddress | None = None
    """The authorization server that knows `client_id`: the only one that is sent its secret."""
    grant: Literal["authorization_code", "client_credentials"] = "authorization_code"
    callback_port: int = Field(0, ge=0, le=65535)

    @model_validator(mode="after")
    def _check_client(self) -> Self:
        if self.grant == "client_credentials" and not (self.client_id and self.client_secret_env):
            raise ValueError(msg("the client_credentials grant needs client_id and client_secret_env"))
        if self.client_id and not self.issuer:
            raise ValueError(msg("client_id needs issuer, the address of the authorization server that gave it"))
        return self


class McpConfig(Strict):
    command: Command | None = None
    env: dict[str, str] = {}
    url: WebAddress | None = None
    headers: dict[str, str] = {}
    token_env: VariableName | None = None
    oauth: Annotated[OAuthConfig | None, BeforeValidator(lambda on: {} if on is True else on or None)] = None
    approval: Approval = "ask"
    tools: list[str] | None = None
    """The allow-list, by the server's own names. Unset: all of them."""
    descriptions: dict[str, str] = {}
    read_only: bool | list[str] = False
    """The tools that the theme's author knows to change nothing; true for all."""
    timeout: TimeLimit = 30
    connect_timeout: TimeLimit = 20

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError(msg("give either command, for a local program, or url, for a server over HTTP"))
        if self.command and (self.headers or self.token_env or self.oauth):
            raise ValueError(msg("headers, token_env and oauth go with url. Pass secrets to a command in env"))
        if self.url and self.env:
            raise ValueError(msg("env goes with command. Pass secrets to a url in token_env or headers"))
        if self.token_env and self.oauth:
            raise ValueError(msg("give token_env or oauth, not both"))
        return self


class WebSearchConfig(Strict):
    enabled: bool = False
    searxng_url: WebAddress | None = None
    """Unset: DuckDuckGo."""
    wikipedia_url: str = "https://{language}.wikipedia.org/w/api.php"
    arxiv_url: WebAddress = "https://export.arxiv.org/api/query"
    contact: str = ""
    """An address or page for the User-Agent header, which Wikimedia asks of every client."""
    timeout: TimeLimit = 15

    @model_validator(mode="before")
    @classmethod
    def _from_switch(cls, given: Any) -> Any:
        return {"enabled": given} if isinstance(given, bool) else given
