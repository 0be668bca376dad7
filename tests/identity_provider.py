"""An OpenID Connect provider on loopback, which signs in whoever `claims` and `profile` say."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked = server.asked = dict(parse_qsl(address.query))
            back = urlencode({"code": "granted", "state": asked["state"]})
            return self._send({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        if address.path == "/keys":
            return self._send({"keys": [server.key.as_dict(private=False)]})
        if address.path == "/me":
            is_known = self.headers["Authorization"] == "Bearer granted"
            return self._send({"sub": server.claims.get("sub", "1"), **server.profile}, 200 if is_known else 401)
        paths = {"issuer": "", "authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
        about = {name: server.url + path for name, path in (paths | {"userinfo_endpoint": "/me"}).items()}
        return self._send(about | {"id_token_signing_alg_values_supported": ["ES256"]})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        server, now = self.server, int(time.time())
        claims = {"iss": server.url, "sub": "1", "aud": server.asked["client_id"], "nonce": server.asked["nonce"]}
        claims |= {"iat": now, "exp": now + 60, **server.claims}
        token = jwt.encode({"alg": "ES256", "kid": "one"}, claims, server.key)
        self._send({"access_token": "granted", "token_type": "Bearer", "id_token": token})

    def _send(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@contextmanager
def identity_provider():
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.key = f"http://127.0.0.1:{server.server_port}", ECKey.generate_key("P-256", {"kid": "one"})
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
