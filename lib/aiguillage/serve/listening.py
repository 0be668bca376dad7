"""Where the server listens, and what it refuses to start with."""

import ipaddress
import socket
import ssl
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from aiguillage.errors import AiguillageError
from aiguillage.serve.accounts import Accounts

_MOST_CONNECTIONS = 1000


def is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str, port: int, accounts: Accounts) -> socket.socket:
    if not is_this_machine(host) and all(account.revoked for account in accounts.all().values()):
        raise AiguillageError(
            "Serving on '{host}' would let anyone in, since there is no account or key. Make one with `aiguillage user "
            "add` or `aiguillage key add`.",
            host=host,
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise AiguillageError(
            "Cannot listen on {host}:{port} ({error}). Choose another --port or --host.",
            host=host,
            port=port,
            error=error,
        ) from None
    # asyncio sets this only on sockets that it made itself; without it, each response waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def web_server(app: ASGIApp, certificate: Path | None = None, key: Path | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ssl_certfile=certificate,
        ssl_keyfile=key,
        ws="none",
        log_level="warning",
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise AiguillageError(
            "The certificate cannot be used ({error}). Give --tls-cert and --tls-key as PEM files that go together.",
            error=error,
        ) from None
    return uvicorn.Server(config)
