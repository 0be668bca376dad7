"""Signing in with OpenID Connect, from the [auth] settings that Streamlit's own login takes."""

import secrets
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from aiguillage.errors import AiguillageError
from aiguillage.messages import msg
from aiguillage.serve.chat import sign_in
from aiguillage.serve.guard import desk_of
from aiguillage.serve.limits import Refused
from aiguillage.serve.refusals import log
from aiguillage.system.files import read_text
from aiguillage.system.redaction import register_secret

_CALLBACK = "/oauth2callback"
_NEEDED = ("redirect_uri", "client_id", "client_secret", "server_metadata_url")
_FLOW_SECONDS = 600


class Provider:
    def __init__(self, file: Path) -> None:
        from authlib.integrations.starlette_client import OAuth

        settings = _settings(file)
        self._redirect_uri = settings["redirect_uri"]
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings["client_id"],
            client_secret=register_secret(settings["client_secret"]),
            server_metadata_url=settings["server_metadata_url"],
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
        )
        # This cookie only carries one sign-in from its start to its return.
        flow = [Middleware(SessionMiddleware, secrets.token_hex(32), "aiguillage_flow", _FLOW_SECONDS)]
        self.routes = [
            Route("/sign-in/provider", self._leave, middleware=flow),
            Route(_CALLBACK, self._return, middleware=flow),
        ]

    async def _leave(self, request: Request) -> Response:
        request.session["next"] = sign_in.way_back(request)
        try:
            return await self._client.authorize_redirect(request, self._redirect_uri)
        except Exception as error:  # Authlib lets through those of its HTTP and token libraries
            return _failed(request, error)

    async def _return(self, request: Request) -> Response:
        try:
            claims = await self._claims(request)
        except Exception as error:
            return _failed(request, error)
        email, is_verified = str(claims.get("email", "")), str(claims.get("email_verified", True)).lower() == "true"
        if not email:
            return _failed(request, AiguillageError("The provider gives no e-mail address. Allow the scope 'email'."))
        accounts = desk_of(request).accounts
        if is_verified and (account := await run_in_threadpool(accounts.with_identity, email, claims["sub"])):
            return await sign_in.welcome(request, account, request.session.pop("next", "/"))
        return sign_in.form(
            request,
            Refused(
                msg("'{email}' is not verified, or has no account here. Ask the owner.", email=email),
                status=403,
                code="sign_in",
            ),
        )

    async def _claims(self, request: Request) -> dict[str, Any]:
        """Some providers give the address, or whether it is verified, only at their UserInfo endpoint."""
        token = await self._client.authorize_access_token(request)
        claims, about = dict(token["userinfo"]), await self._client.load_server_metadata()
        if claims.get("email") and ("email_verified" in claims or "userinfo_endpoint" not in about):
            return claims
        more = await self._client.userinfo(token=token) if "userinfo_endpoint" in about else claims
        return claims | dict(more) if more.get("sub") == claims["sub"] else claims


def _failed(request: Request, error: Exception) -> Response:
    log.warning("An OpenID Connect sign-in failed: %r", error)
    refusal = Refused(
        msg("The provider did not sign you in. Try again, or tell the owner."), status=401, code="sign_in"
    )
    return sign_in.form(request, refusal)


def _settings(file: Path) -> dict[str, str]:
    try:
        auth = tomllib.loads(read_text(file)).get("auth")
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise AiguillageError(
            "{file} cannot be read ({error}). Give a TOML file with an [auth] section.", file=file, error=error
        ) from None
    auth = auth if isinstance(auth, dict) else {}
    # Streamlit also takes a provider in a section of its own, such as [auth.google].
    named = [section for section in auth.values() if isinstance(section, dict) and "client_id" in section]
    settings = auth | (named[0] if len(named) == 1 else {})
    if missing := ", ".join(name for name in _NEEDED if not (settings.get(name) and isinstance(settings[name], str))):
        raise AiguillageError(
            "The [auth] section of {file} lacks {missing}. Give them, for one provider.", file=file, missing=missing
        )
    if urlsplit(settings["redirect_uri"]).path != _CALLBACK:
        raise AiguillageError(
            "The redirect_uri of {file} is wrong. Give this server's address, then {callback}.",
            file=file,
            callback=_CALLBACK,
        )
    return settings
