"""Phoenix's REST API, through the standard library: a one-shot command cannot afford a heavier import."""

import http.client
import json
import os
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from aiguillage.errors import AiguillageError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.runs.phoenix import address
from aiguillage.system.redaction import register_secret

_SECONDS = 15
_HEALTH_SECONDS = 2


class PhoenixError(AiguillageError):
    """Phoenix did not answer, or refused a request. `status` is 0 when it did not answer."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, url: str, key: str = "") -> None:
        self.url, self._key = url, register_secret(key)
        # No proxy and no redirect: runs go to the address that was given, and nowhere else.
        self._opener = urllib.request.OpenerDirector()
        transport = urllib.request.HTTPSHandler if url.startswith("https:") else urllib.request.HTTPHandler
        for handler in (transport, urllib.request.UnknownHandler):
            self._opener.add_handler(handler())

    def call(self, method: str, path: str, body: Any = None, *, timeout: float = _SECONDS, **query: Any) -> Any:
        """The `data` of the reply. `body` is protobuf bytes, or anything that JSON can hold."""
        headers = {"Content-Type": "application/x-protobuf" if isinstance(body, bytes) else "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        target = f"{self.url}{urllib.parse.quote(path)}?{urllib.parse.urlencode(query, doseq=True)}".rstrip("?")
        try:
            with self._opener.open(
                urllib.request.Request(target, data, headers, method=method), timeout=timeout
            ) as reply:
                content = reply.read()
                if reply.status < 300:
                    is_json = content and reply.headers.get_content_type() == "application/json"
                    return json.loads(content).get("data") if is_json else None
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = error.reason if isinstance(error, urllib.error.URLError) else error
            cure = (
                msg("Start it, or correct PHOENIX_COLLECTOR_ENDPOINT.") if address.external_url() else "Try again soon."
            )
            raise PhoenixError(
                msg("Phoenix does not answer at {url} ({reason}). {cure}", url=self.url, reason=reason, cure=cure)
            ) from error
        cure = "Check PHOENIX_API_KEY." if reply.status in (401, 403) else msg("Check its address and its log.")
        said = shorten(content.decode(errors="replace"), 200)
        raise PhoenixError(
            msg(
                "Phoenix at {url} refused {path} ({status} {said}). {cure}",
                url=self.url,
                path=path,
                status=reply.status,
                said=said,
                cure=cure,
            ),
            reply.status,
        )


def connect(home: Path) -> Client:
    """A client for a Phoenix that has just answered."""
    if address.switched_off():
        raise PhoenixError(msg("Phoenix is switched off. Unset AIGUILLAGE_PHOENIX to use it."))
    if (url := address.find_url(home)) is None:
        raise PhoenixError(
            msg("Phoenix is not running. Open the app, which starts it, or set PHOENIX_COLLECTOR_ENDPOINT.")
        )
    client = Client(url, os.environ.get("PHOENIX_API_KEY", "") if address.external_url() else address.admin_key(home))
    client.call("GET", "/healthz", timeout=_HEALTH_SECONDS)
    return client
