"""People and keys, with the themes that each is given. Passwords, keys and sessions are stored only as hashes."""

import hashlib
import json
import re
import secrets
import time
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from filelock import FileLock

from aiguillage.errors import AiguillageError, StorageError, did_you_mean, refuse_newer
from aiguillage.runs.events import Frozen
from aiguillage.system.files import ensure_dir, signature_of, storing, write_atomically
from aiguillage.theme import Theme

FORMAT = 1
SHORTEST_PASSWORD = 10
SESSION_SECONDS = 14 * 86_400
_MOST_SESSIONS = 20

Kind = Literal["password", "oidc", "key"]


class AccountError(AiguillageError):
    """An account or a key cannot be made or changed."""


class Account(Frozen):
    name: str
    kind: Kind
    themes: dict[str, str]
    """By each theme's key, the name or folder that loads it."""
    may_approve: bool = False
    revoked: bool = False
    hashed: str = ""
    subject: str = ""
    """Who the OpenID Connect provider said that it was, at the first sign-in."""
    sessions: dict[str, float] = {}
    """By the hash of its token, when each ends."""


class Accounts:
    """Read again whenever the file changes, so that a revocation holds from the next request."""

    def __init__(self, home: Path) -> None:
        self.file = home / "accounts" / "accounts.json"
        self._read: tuple[str, dict[str, Account]] = ("", {})

    def all(self) -> dict[str, Account]:
        signature = signature_of(str(self.file))
        if signature != self._read[0] or not signature:
            self._read = signature, self._load()
        return self._read[1]

    def get(self, name: str) -> Account:
        if account := self.all().get(plain_name(name)):
            return account
        raise AccountError(
            "No account or key is named '{name}'. {hint}", name=name, hint=did_you_mean(name, self.all())
        )

    def add_person(self, name: str, themes: Sequence[Theme], password: str | None, *, may_approve: bool) -> None:
        """With no password, `name` is the e-mail address that the OpenID Connect provider gives."""
        kind: Kind = "oidc" if password is None else "password"
        hashed = "" if password is None else _hashed(password)
        self._add(Account(name=name, kind=kind, themes=_granted(themes), may_approve=may_approve, hashed=hashed))

    def add_key(self, name: str, themes: Sequence[Theme]) -> str:
        """Gives the key, which cannot be shown again."""
        key = f"aig-{secrets.token_urlsafe(32)}"
        self._add(Account(name=name, kind="key", themes=_granted(themes), hashed=_digest(key)))
        return key

    def check_free(self, name: str) -> None:
        if not re.fullmatch(r"\w[\w.@+'-]{0,99}", plain_name(name)):
            raise AccountError(
                "'{name}' cannot name an account. Use letters, digits and . @ + - _ with no space.", name=name
            )
        # Even a revoked one: whoever took its name would be given its conversations.
        if plain_name(name) in self.all():
            raise AccountError("The name '{name}' is taken. Choose another, or change that account.", name=name)

    def set_themes(self, name: str, themes: Sequence[Theme]) -> None:
        self._change(name, lambda _: {"themes": _granted(themes)})

    def set_may_approve(self, name: str, may_approve: bool) -> None:
        self._expect(name, "password", "oidc")
        self._change(name, lambda _: {"may_approve": may_approve})

    def set_password(self, name: str, password: str) -> None:
        self._expect(name, "password")
        hashed = _hashed(password)
        self._change(name, lambda _: {"hashed": hashed, "sessions": {}})

    def set_revoked(self, name: str, revoked: bool) -> None:
        if not revoked:
            self._expect(name, "password", "oidc")
        self._change(name, lambda _: {"revoked": revoked, "sessions": {}, "subject": ""})

    def with_password(self, name: str, password: str) -> Account | None:
        """Takes as long for a name that does not exist."""
        account = self.active(name, "password")
        try:
            PasswordHasher().verify(account.hashed if account else _decoy(), _normal(password))
        except (VerificationError, InvalidHashError):
            return None
        return account

    def with_identity(self, email: str, subject: str) -> Account | None:
        """An address may pass to someone else, or be claimed by them, so an account stays with its first holder."""
        if (account := self.active(email, "oidc")) and not account.subject:
            self._change(email, lambda now: {"subject": now.subject or subject})
            account = self.active(email, "oidc")
        return account if account and account.subject == subject else None

    def with_key(self, key: str) -> Account | None:
        digest = _digest(key)
        keys = (account for account in self.all().values() if account.kind == "key" and not account.revoked)
        return next((account for account in keys if secrets.compare_digest(account.hashed, digest)), None)

    def with_session(self, token: str) -> Account | None:
        digest, now = _digest(token), time.time()
        return next((one for one in self.all().values() if one.sessions.get(digest, 0) > now and not one.revoked), None)

    def active(self, name: str, kind: Kind) -> Account | None:
        account = self.all().get(plain_name(name))
        return account if account and account.kind == kind and not account.revoked else None

    def open_session(self, name: str) -> str:
        token, now = secrets.token_urlsafe(32), time.time()

        def with_one_more(account: Account) -> dict[str, Any]:
            alive = [(digest, end) for digest, end in account.sessions.items() if end > now]
            return {"sessions": dict([*alive, (_digest(token), now + SESSION_SECONDS)][-_MOST_SESSIONS:])}

        self._change(name, with_one_more)
        return token

    def close_session(self, token: str) -> None:
        if account := self.with_session(token):
            gone = _digest(token)
            self._change(account.name, lambda now: {"sessions": {k: v for k, v in now.sessions.items() if k != gone}})

    def _expect(self, name: str, *kinds: Kind) -> None:
        if (kind := self.get(name).kind) not in kinds:
            raise AccountError(
                "That does not apply to '{name}', whose kind is {kind}. Revoke it and add another.",
                name=name,
                kind=kind,
            )

    def _add(self, account: Account) -> None:
        with self._lock():
            self.check_free(account.name)
            self._save(account.model_copy(update={"name": plain_name(account.name)}))

    def _change(self, name: str, changes: Callable[[Account], dict[str, Any]]) -> None:
        with self._lock():
            account = self.get(name)
            self._save(account.model_copy(update=changes(account)))

    def _save(self, account: Account) -> None:
        accounts = [one.model_dump() for one in (self._load() | {account.name: account}).values()]
        write_atomically(self.file, json.dumps({"format": FORMAT, "accounts": accounts}, indent=1))
        self._read = ("", {})

    def _load(self) -> dict[str, Account]:
        try:
            data = json.loads(self.file.read_bytes())
            refuse_newer(self.file, data["format"], FORMAT)
            return {one.name: one for one in map(Account.model_validate, data["accounts"])}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise StorageError("{file} cannot be read, so nobody can be let in. Restore it.", file=self.file) from error

    def _lock(self) -> FileLock:
        with storing(self.file):
            ensure_dir(self.file.parent).chmod(0o700)
        return FileLock(self.file.with_suffix(".lock"))


def plain_name(name: str) -> str:
    return _normal(name).strip().lower()


def _granted(themes: Sequence[Theme]) -> dict[str, str]:
    return {theme.key: theme.address for theme in themes}


def _hashed(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise AccountError(
            "The password is too short. Use {shortest_password} characters or more.",
            shortest_password=SHORTEST_PASSWORD,
        )
    return PasswordHasher().hash(_normal(password))


def _normal(text: str) -> str:
    """Keyboards do not all compose an accent the same way."""
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def _digest(token: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@cache
def _decoy() -> str:
    return PasswordHasher().hash(secrets.token_hex())
