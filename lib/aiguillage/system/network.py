"""The one way out to the web: GET, within a time limit and a size cap, at checked addresses only."""

import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from urllib.request import getproxies, proxy_bypass

import httpx

from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError, check_url, is_loopback, origin_of, shown_url, stays_on

MAX_REDIRECTS = 5
_WORTH_RETRYING = (429, 502, 503, 504)
_FIRST_PAUSE = 0.25


@dataclass(frozen=True)
class Fetched:
    url: str
    """Where the content came from, after redirects."""
    content: bytes
    content_type: str
    """In lower case, without its parameters: "text/html"."""
    charset: str | None = None


def user_agent(contact: str = "") -> str:
    return f"Aiguillage/{version('aiguillage')} ({contact or 'local assistant'}) httpx/{version('httpx')}"


def fetch(
    url: str,
    *,
    typed_origin: str | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float = 15,
    max_bytes: int = 10_000_000,
    retries: int = 2,
    least_pause: float = _FIRST_PAUSE,
) -> Fetched:
    """GET a URL. `typed_origin` is any URL on the origin that the user gave; `timeout` covers retries and redirects."""
    deadline = time.monotonic() + timeout
    attempt = 0
    while True:
        try:
            return _follow(url, typed_origin, headers or {}, _Limits(timeout, deadline, max_bytes))
        except FetchError as error:
            pause = max(error.retry_after or 0, least_pause * 2**attempt)
            if error.status not in _WORTH_RETRYING or attempt >= retries or time.monotonic() + pause >= deadline:
                raise
        time.sleep(pause)
        attempt += 1


@dataclass(frozen=True)
class _Limits:
    timeout: float
    deadline: float
    max_bytes: int

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left


def _follow(url: str, typed_origin: str | None, headers: Mapping[str, str], limits: _Limits) -> Fetched:
    first = origin_of(url)
    for _ in range(MAX_REDIRECTS + 1):
        addresses = check_url(url, typed_origin)
        # The caller's headers may hold a secret, which a redirect must not carry to another site.
        sent = httpx.Headers({"User-Agent": user_agent()})
        try:
            at_home = stays_on(first, origin_of(url))
            sent.update({name: text for name, text in headers.items() if at_home or name.lower() == "user-agent"})
            reply = _get(url, addresses, sent, limits)
        except (httpx.TimeoutException, TimeoutError):
            late = msg(
                "{shown_url} did not answer within {figure} s.",
                shown_url=shown_url(url),
                figure=f"{round(limits.timeout, 1):g}",
            )
            raise FetchError(msg("{late} Try again later, or raise its timeout.", late=late)) from None
        except (httpx.LocalProtocolError, UnicodeError):
            raise FetchError(
                msg(
                    "A header for {shown_url} holds a character that HTTP forbids. Remove it.", shown_url=shown_url(url)
                )
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            why = str(error).rstrip(".") or type(error).__name__
            raise FetchError(
                msg(
                    "Cannot reach {shown_url}: {why}. Check the address and that it is up.",
                    shown_url=shown_url(url),
                    why=why,
                )
            ) from None
        if isinstance(reply, Fetched):
            return reply
        url = reply
    raise FetchError(
        msg(
            "{shown_url} redirects more than {max_redirects} times. Give the final address.",
            shown_url=shown_url(url),
            max_redirects=MAX_REDIRECTS,
        )
    )


def _get(url: str, addresses: list[str], headers: httpx.Headers, limits: _Limits) -> Fetched | str:
    """The content, or the address that the server redirects to."""
    named = httpx.URL(url)
    proxies = {} if is_loopback(url) or proxy_bypass(named.host) else getproxies()
    proxy = proxies.get(named.scheme)
    # Connecting to the very addresses that were checked leaves a name no chance to change its answer meanwhile.
    targets = [named] if proxy or not addresses else [named.copy_with(host=address) for address in addresses]
    headers["Host"] = named.netloc.decode()
    extensions = {} if proxy else {"sni_hostname": named.raw_host.decode()}
    with httpx.Client(trust_env=False, proxy=proxy, verify=_certificates(), headers=headers) as client:
        while True:
            timeout = httpx.Timeout(limits.seconds_left(), connect=limits.seconds_left() / min(len(targets), 2))
            try:
                with client.stream("GET", targets.pop(0), timeout=timeout, extensions=extensions) as response:
                    if response.has_redirect_location:
                        return str(named.join(response.headers["Location"]))
                    return _read(url, response, limits)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not targets:
                    raise


def _read(url: str, response: httpx.Response, limits: _Limits) -> Fetched:
    if not response.is_success:
        raise _refusal(url, response)
    content = bytearray()
    for chunk in response.iter_bytes():
        content += chunk
        limits.seconds_left()
        if len(content) > limits.max_bytes:
            raise FetchError(
                msg(
                    "{shown_url} sent more than {max_bytes} bytes. Ask for less, or raise the cap.",
                    shown_url=shown_url(url),
                    max_bytes=f"{limits.max_bytes:,}",
                )
            )
    content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Fetched(url, bytes(content), content_type, response.charset_encoding)


def _refusal(url: str, response: httpx.Response) -> FetchError:
    status, wait = response.status_code, _retry_after(response.headers.get("Retry-After", ""))
    if status in (401, 403):
        cure = msg("Check the credentials, or whether it admits programs.")
    elif status == 429 or status >= 500:
        cure = msg("Try again in {seconds} s.", seconds=f"{wait:.0f}") if wait else msg("Try again later.")
    else:
        cure = msg("Check the address and the arguments.")
    return FetchError(
        msg(
            "{shown_url} answered {status} {reason_phrase}. {cure}",
            shown_url=shown_url(url),
            status=status,
            reason_phrase=response.reason_phrase,
            cure=cure,
        ),
        status,
        wait,
    )


def _retry_after(header: str) -> float | None:
    try:
        return (
            float(int(header)) if header.isdigit() else max(0, parsedate_to_datetime(header).timestamp() - time.time())
        )
    except (ValueError, OverflowError):
        return None


@cache
def _certificates() -> ssl.SSLContext:
    # Loading them takes longer than a request on loopback.
    return httpx.create_ssl_context()
