"""Which web addresses may be fetched: a page or a redirect must not lead to a private one."""

import ipaddress
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from aiguillage.errors import AiguillageError
from aiguillage.messages import msg
from aiguillage.system.redaction import redact

_NAT64 = ipaddress.ip_network("64:ff9b::/96")

Resolver = Callable[[str], list[str]]


class FetchError(AiguillageError):
    """An address is refused or did not give its content. `status` is the HTTP status, if there was one."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(redact(message))
        self.status, self.retry_after = status, retry_after


def origin_of(url: str) -> tuple[str, str, int]:
    """Scheme, host and port, as the HTTP client reads them."""
    import httpx

    try:
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode()
    except (httpx.InvalidURL, ValueError) as error:
        raise FetchError(
            msg("'{url}' is not a web address ({error}). Check its spelling.", url=url, error=error)
        ) from None
    if parsed.scheme not in ("http", "https") or not host or not 0 <= (parsed.port or 0) <= 65535:
        raise FetchError(msg("'{url}' is not a web address. Give one that starts with http:// or https://.", url=url))
    return parsed.scheme, host, parsed.port or (443 if parsed.scheme == "https" else 80)


def is_private(address: str) -> bool:
    """Whether an IP address is anything but a host on the public internet."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried is None and ip.is_site_local:
            return True
        ip = carried or ip
    return not ip.is_global or ip.is_multicast or ip.is_reserved


def is_loopback(url: str) -> bool:
    """Whether a URL names this machine, going by its spelling alone."""
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _resolve(host: str) -> list[str]:
    try:
        return list(dict.fromkeys(str(entry[4][0]) for entry in socket.getaddrinfo(host, None)))
    except (OSError, UnicodeError):
        raise FetchError(
            msg("Cannot find the host {host}. Check its spelling and your connection.", host=host)
        ) from None


def check_url(url: str, typed_origin: str | None = None, resolve: Resolver = _resolve) -> list[str]:
    """The public addresses that `url` may be fetched from; none to pin on the typed origin. It connects to nothing."""
    origin = origin_of(url)
    if typed_origin and stays_on(origin_of(typed_origin), origin):
        return []
    host = origin[1]
    try:
        addresses = [str(ipaddress.ip_address(host))]
    except ValueError:
        addresses = ["127.0.0.1"] if host.rstrip(".").rpartition(".")[2] == "localhost" else resolve(host)
    if not addresses or any(map(is_private, addresses)):
        raise FetchError(
            msg(
                "{shown_url} leads to a private address, and you did not type it. If you mean it, enter it yourself.",
                shown_url=shown_url(url),
            )
        )
    return addresses


def stays_on(typed: tuple[str, str, int], origin: tuple[str, str, int]) -> bool:
    return origin == typed or (typed, origin) == (("http", typed[1], 80), ("https", typed[1], 443))


def shown_url(url: str) -> str:
    """The address without its credentials or query string."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
