import gzip
import time
from email.utils import formatdate

import pytest
from tools.local_web import Reply

from aiguillage.system import network
from aiguillage.system.addresses import FetchError, check_url
from aiguillage.system.network import fetch

PUBLIC = "93.184.216.34"


def resolving_to(*addresses):
    return lambda host: list(addresses)


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.8.9.10", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("224.0.0.1", "localhost", "LOCALHOST.", "app.localhost", "example.org@127.0.0.1"),
        *(
            "[::1]",
            "[::]",
            "[fe80::1]",
            "[fd00::1]",
            "[fec0::1]",
            "[::ffff:10.0.0.1]",
            "[64:ff9b::a00:1]",
            "[2002:a00:1::]",
        ),
    ],
)
def test_the_decision_refuses_a_private_address(host):
    with pytest.raises(FetchError, match="private address"):
        check_url(f"http://{host}/page", "https://example.org", resolving_to(PUBLIC))


@pytest.mark.parametrize("host", ["intranet.example.org", "2130706433", "0x7f.1"])
def test_a_name_is_judged_by_every_address_that_it_has(host):
    with pytest.raises(FetchError, match="private address"):
        check_url(f"https://{host}/", None, resolving_to(PUBLIC, "10.0.0.5"))


def test_the_decision_gives_the_public_addresses_to_connect_to():
    assert check_url("https://example.org/", None, resolving_to(PUBLIC)) == [PUBLIC]
    assert check_url(f"http://[::ffff:{PUBLIC}]/", None, resolving_to())


def test_only_the_typed_origin_may_be_private():
    lan = resolving_to("192.168.1.9")
    assert check_url("http://wiki.lan:80/b", "http://WIKI.lan/a", lan) == []
    assert check_url("https://wiki.lan/b", "http://wiki.lan/a", lan) == []
    for other in ("http://wiki.lan:8080/", "http://router.lan/", "https://wiki.lan:8443/"):
        with pytest.raises(FetchError, match="private address"):
            check_url(other, "http://wiki.lan/a", lan)


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://example.org/", "http://", "example.org", "http://a:99999/"]
)
def test_what_is_no_web_address_is_refused(url):
    with pytest.raises(FetchError, match="not a web address"):
        check_url(url, None, resolving_to(PUBLIC))


def test_redirects_are_followed_on_the_typed_origin(web):
    page = Reply("café", headers={"Content-Type": "Text/HTML; charset=utf-8"})
    web.gives(Reply(status=302, headers={"Location": "/new"}), page)
    fetched = fetch(f"{web.url}/old", typed_origin=web.url, headers={"X-Key": "k"})
    assert (fetched.url, fetched.content, fetched.content_type) == (f"{web.url}/new", "café".encode(), "text/html")
    assert web.requests[1].headers["X-Key"] == "k"
    assert web.requests[1].headers["User-Agent"].startswith("Aiguillage/")


def test_a_redirect_to_another_private_origin_is_not_followed(web, other_web):
    web.gives(Reply(status=302, headers={"Location": other_web.url}))
    with pytest.raises(FetchError, match="private address"):
        fetch(web.url, typed_origin=web.url)
    assert not other_web.requests


def test_a_redirect_to_another_site_goes_to_the_checked_address_without_the_secret(web, other_web, monkeypatch):
    site = other_web.url.replace("127.0.0.1", "site.test")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(network, "check_url", lambda url, typed: ["127.0.0.1"])
    web.gives(Reply(status=307, headers={"Location": site}))
    other_web.gives("here")
    assert fetch(web.url, headers={"X-Key": "k"}).content == b"here"
    assert other_web.requests[0].headers["Host"] == site.removeprefix("http://")
    assert "X-Key" not in other_web.requests[0].headers


def test_retry_after_is_honoured(web):
    web.gives(Reply(status=429, headers={"Retry-After": "1"}), "ok")
    assert fetch(web.url, typed_origin=web.url).content == b"ok"
    assert web.requests[1].at - web.requests[0].at >= 1


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 7200, usegmt=True)], ids=["seconds", "date"])
def test_a_wait_beyond_the_time_limit_is_reported_at_once(web, wait):
    web.gives(Reply(status=429, headers={"Retry-After": wait}))
    with pytest.raises(FetchError, match=r"429.*Try again in \d{4} s"):
        fetch(web.url, typed_origin=web.url)
    assert len(web.requests) == 1


@pytest.mark.parametrize(("status", "attempts"), [(503, 3), (404, 1), (401, 1)])
def test_retries_are_bounded_and_only_for_passing_faults(web, status, attempts):
    web.gives(Reply(status=status))
    with pytest.raises(FetchError, match=str(status)):
        fetch(web.url, typed_origin=web.url, least_pause=0.01)
    assert len(web.requests) == attempts


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(stall=True), "did not answer within"),
        (Reply(drip=True), "did not answer within"),
        (Reply("x" * 2000), "more than 1,000 bytes"),
        (Reply(gzip.compress(b"x" * 10**5), headers={"Content-Encoding": "gzip"}), "more than 1,000 bytes"),
        (Reply(status=301, headers={"Location": "/"}), "redirects more than"),
        (Reply(status=301, headers={"Location": "file:///notes.txt"}), "not a web address"),
    ],
)
def test_each_limit_gives_a_named_error(web, reply, message):
    web.gives(reply)
    with pytest.raises(FetchError, match=message):
        fetch(web.url, typed_origin=web.url, timeout=0.3 if reply.stall or reply.drip else 30, max_bytes=1000)
