"""A real nginx, with TLS: once as the manual sets it up, and once with a bare proxy_pass."""

import os
import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from served import PASSWORD, WARRANTY, held, serving
from waiting import eventually

from aiguillage.system.owner_token import owner_token
from aiguillage.system.processes import end_child, free_port

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
MANUAL = (Path(__file__).parents[2] / "docs" / "serving.md").read_text("utf-8")
BARE = "location / { proxy_pass http://127.0.0.1:8600; }"
pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx")


def write_certificate(file):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(signed.public_bytes(pem) + secret)


@contextmanager
def behind_nginx(served, location, folder):
    port = free_port()
    write_certificate(folder / "both.pem")
    scratch = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} server {{"
        f"listen 127.0.0.1:{port} ssl; ssl_certificate both.pem; ssl_certificate_key both.pem;"
        f"{location.replace('http://127.0.0.1:8600', served.url)} }} }}"
    )
    nginx = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    options = {"verify": ssl.create_default_context(cafile=folder / "both.pem"), "trust_env": False, "timeout": 60}
    try:
        with httpx.Client(base_url=f"https://localhost:{port}", follow_redirects=True, **options) as client:
            eventually(lambda: client.get("/about"), 20, despite=httpx.ConnectError)
            yield client
    finally:
        end_child(nginx, 5)


def test_a_bare_proxy_makes_nobody_the_owner(shop, accounts, home, tmp_path):
    with serving(shop, until_accounts="open") as served, behind_nginx(served, BARE, tmp_path) as visitor:
        assert visitor.get("/").status_code == visitor.get("/v1/models").status_code == 403
    with serving(shop, until_accounts="key") as served, behind_nginx(served, BARE, tmp_path) as visitor:
        key = served.desk.first_key
        assert visitor.get("/").url.path == visitor.post("/chat/shop", data={"question": "1+1"}).url.path == "/sign-in"
        assert visitor.get("/v1/models").status_code == visitor.post("/mcp", json={}).status_code == 401
        assert visitor.get("/", params={"token": owner_token(home)}).status_code == 401 and served.runs() == []
        assert visitor.get("/v1/models", headers={"Authorization": f"Bearer {key}"}).status_code == 200
        assert visitor.get("/", params={"token": key}).url.raw_path == b"/chat/shop"
        accounts.add_key("app", [shop])
        assert visitor.get("/v1/models", headers={"Authorization": f"Bearer {key}"}).status_code == 401
        assert visitor.get("/").url.path == "/sign-in"


def test_set_up_as_in_the_manual_it_signs_in_streams_and_links_over_https(shop, accounts, model, tmp_path):
    accounts.add_person("ann", [shop], PASSWORD, may_approve=False)
    keyed = {"Authorization": f"Bearer {accounts.add_key('app', [shop])}"}
    _, release = held(model, "The frame warranty lasts 7 years.")
    location = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
    with serving(shop, behind_tls_proxy=True) as served, behind_nginx(served, location, tmp_path) as ann:
        site = str(ann.base_url).rstrip("/")
        welcome = ann.post("/sign-in", data={"name": "ann", "password": PASSWORD}, headers={"Origin": site})
        assert "Secure" in welcome.history[0].headers["set-cookie"]
        assert "42" in ann.post("/chat/shop", data={"question": "6 * 7"}, headers={"Origin": site}).text
        body = {"model": "shop", "stream": True, "messages": [{"role": "user", "content": WARRANTY}]}
        with ann.stream("POST", "/v1/chat/completions", json=body, headers=keyed) as stream:
            lines = stream.iter_lines()
            assert '"role": "assistant"' in next(lines) and served.runs()[0].stop is None
            release.set()
            link = re.search(r'"url": "([^"]+)"', "".join(lines))[1]
        assert link.startswith(f"{site}/runs/") and "Tyres" in ann.get(link).text
