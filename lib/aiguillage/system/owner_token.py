"""The secret that tells a home's owner from the machine's other users, and the keys that derive from it."""

import hmac
import secrets
from pathlib import Path

from filelock import FileLock

from aiguillage.system.files import ensure_dir, storing, write_atomically
from aiguillage.system.private_home import keep_private
from aiguillage.system.redaction import register_secret

_SHORTEST = 32


def owner_token(home: Path) -> str:
    """Kept from one start to the next, so that bookmarks and open tabs go on working."""
    file = ensure_dir(home) / "token"
    with storing(file):
        if not _read(file):
            with FileLock(file.with_suffix(".lock")):
                if not _read(file):
                    write_atomically(file, secrets.token_hex(24))
        keep_private(file)
        return register_secret(_read(file))


def key_for(purpose: str, home: Path) -> str:
    """Whoever is given it cannot work out the token, nor the key for another purpose."""
    return register_secret("aig-0" + hmac.new(owner_token(home).encode(), purpose.encode(), "sha256").hexdigest()[:47])


def is_same_secret(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.strip().encode(errors="replace"), secret.encode())


def _read(file: Path) -> str:
    token = file.read_text("ascii", "replace").strip() if file.exists() else ""
    return token if len(token) >= _SHORTEST and token.isalnum() else ""
