import json
import time
from datetime import UTC, datetime
from urllib.parse import unquote

import pytest
from tools.local_web import Reply

from aiguillage import AiguillageError
from aiguillage.theme import load_theme
from aiguillage.theme.connections import ServiceConfig
from aiguillage.tools.services import service_tools, try_service

STATION = {"station": {"type": "string"}}


@pytest.fixture
def read(web, theme_with, call):
    """read(reply, **settings) is what a service with those settings makes of that reply."""

    def read(reply, arguments=None, url="/level", **settings):
        web.gives(reply)
        theme = theme_with(services={"level": {"description": "Level.", "url": web.url + url, **settings}})
        return call(theme, "level", **arguments or {})

    return read


def test_the_smallest_declaration_gives_a_dated_tool(web, make_theme, call):
    settings = f"""
        services:
          river_level:
            description: Latest water level at a station, in metres.
            url: {web.url}/level/{{station}}
            params: {{station: {{type: string, description: Station name}}}}
        """
    web.gives({"station": "Pont d'Arc", "level": 1.25})
    result = call(load_theme(make_theme({"theme.yaml": settings})), "river_level", station="Pont d'Arc")
    assert web.requests[0].path == "/level/Pont%20d%27Arc"
    assert (result["level"], result["date_source"], result["stale"]) == (1.25, "fetched", False)
    assert result["as_of"].startswith("fetched ")


@pytest.mark.parametrize("station", ["../admin", "a/b", "x?y=1", "x#y", "@other.test", "%2e%2e", "${HOME}", "a\r\nb"])
def test_an_argument_stays_within_its_segment(web, read, station):
    read(1, {"station": station}, "/level/{station}/now", params=STATION)
    _, first, middle, last = web.requests[0].path.split("/")
    assert (first, unquote(middle), last, web.requests[0].query) == ("level", station, "now", {})


@pytest.mark.parametrize("station", ["..", ".", ""])
def test_an_argument_that_would_change_the_path_is_refused(web, read, station):
    with pytest.raises(AiguillageError, match="'station' cannot be"):
        read(1, {"station": station}, "/level/{station}/now", params=STATION)
    assert not web.requests


def test_other_parameters_are_typed_and_go_in_the_query(web, read):
    params = {"q": {}, "n": {"type": "integer", "default": 3}, "raw": {"type": "boolean"}, "x": {"required": False}}
    read(1, {"q": "a&b=c", "raw": "true"}, "/level?v=2", params=params)
    assert web.requests[0].query == {"v": "2", "n": "3", "q": "a&b=c", "raw": "true"}
    with pytest.raises(AiguillageError, match="'n' cannot be"):
        read(1, {"q": "a", "raw": True, "n": "many"}, params=params)


def test_choices_and_bounds_are_checked_before_any_request(web, read):
    params = {"site": {"enum": ["Nord", 12]}, "days": {"type": "number", "maximum": 7, "default": 1}}
    read(1, {"site": "nord"}, params=params)
    read(1, {"site": 12, "days": 7}, params=params)
    for arguments in ({"site": "Sud"}, {"site": "Nord", "days": 8}):
        with pytest.raises(AiguillageError, match="cannot be"):
            read(1, arguments, params=params)
    assert [sent.query for sent in web.requests] == [{"days": "1", "site": "Nord"}, {"days": "7", "site": "12"}]


def test_a_value_has_its_date_and_unit_in_the_language_of_the_question(read):
    reply = {"data": [{"h": 1250.5, "t": "2020-03-04", "u": "mm"}]}
    settings = {"keep": "data[0].h", "timestamp": "data.0.t", "unit_from": "data.-1.u", "max_age": "2 h"}
    days = (datetime.now() - datetime(2020, 3, 4)).days
    assert read(reply, **settings)["text"] == f"1,250.5 mm (as of 2020-03-04; warning, stale: {days} d old)"
    french = read(reply, {"in_language": "fr"}, **settings)
    assert french["text"] == f"1\u202f250,5 mm (relevé du 04/03/2020 ; attention, donnée périmée : il y a {days} j)"
    assert (french["value"], french["unit"], french["date"], french["stale"]) == (1250.5, "mm", "2020-03-04", True)


@pytest.mark.parametrize(
    "stamp",
    ["2020-03-04T10:00:00Z", "2020-03-04 11:00+01:00", 1583316000, 1583316000000, "Wed, 04 Mar 2020 10:00:00 GMT"],
)
def test_usual_dates_and_units_are_found_unasked(read, stamp):
    result = read({"level": 2, "timestamp": stamp, "unit": "m"}, keep="level")
    assert datetime.fromisoformat(result["date"]) == datetime(2020, 3, 4, 10, tzinfo=UTC)
    assert (result["unit"], result["date_source"]) == ("m", "service")


def test_only_a_value_known_to_be_recent_is_fresh(read):
    settings = {"keep": "v", "timestamp": "at", "max_age": "1 h"}
    assert not read({"v": 1, "at": time.time()}, **settings)["stale"]
    assert "unreadable date" in read({"v": 1, "at": "last spring"}, **settings)["text"]
    assert "may be stale" in read({"v": 1}, **settings)["text"]


def test_a_series_is_put_in_date_order_without_its_gaps(read):
    rows = [{"t": "2020-01-03", "h": 3}, {"t": "2020-01-04", "h": None}, {"t": "2020-01-01", "h": "1.5"}]
    result = read({"rows": rows}, keep="rows.h", timestamp="rows.t")
    assert (result["values"], result["value"], result["date"]) == ([1.5, 3], 3, "2020-01-03")


def test_no_value_is_called_the_latest_without_dates_to_tell(read):
    assert "value" not in read([3, 1, 2])
    assert "value" not in read([{"date": "2020-01-01", "h": 1}, {"date": "2020-01-01", "h": 2}], keep="h")


@pytest.mark.parametrize(
    "body",
    [
        "date,débit (m3.s)\n2020-01-02,2.5\n2020-01-01,1\n".encode(),
        "sep=;\r\ndate;débit (m3.s)\r\n02/01/2020;2,5\r\n01/01/2020;1\r\n;\r\n".encode("cp1252"),
        '# station 4\n"date"\t"débit (m3.s)"\n2020-01-02\t"2,5"\n2020-01-01\t1'.encode("utf-16"),
    ],
    ids=["plain", "french", "utf-16"],
)
def test_csv_as_services_send_it(read, body):
    result = read(body, keep="débit (m3.s)")
    assert (result["values"], result["date"]) == ([1, 2.5], "2020-01-02")


def test_a_csv_time_keeps_its_zone(read):
    assert read("time,h\n2020-01-02T00:00+05:00,1\n", keep="h")["date"] == "2020-01-02T00:00:00+05:00"


@pytest.mark.parametrize(
    ("stamps", "latest"),
    [
        (["01/02/2020", "02/01/2020"], "2020-02-01"),
        (["02/01/2020", "01/13/2020"], "2020-02-01"),
        (["3 mars 2020", "Jan 5, 2020"], "2020-03-03"),
        (["2020-Q2", "2020-Q1"], "2020-Q2"),
        ([2021, 2020], "2021"),
        ([20200301, 20200201], "2020-03-01"),
    ],
)
def test_dates_as_services_write_them(read, stamps, latest):
    result = read({"h": [5, 6], "date": stamps}, keep="h")
    assert (result["value"], result["date"]) == (5, latest)


def test_codes_and_the_services_own_fields_are_kept(read):
    assert read("code,n\n007,2\n")["rows"] == [{"code": "007", "n": 2}]
    assert read({"text": "closed", "stale": "yes"})["service_text"] == "closed"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"heigth": 1}, "no 'height'. Did you mean 'heigth'"),
        ({"height": None}, "no value"),
        ([], "no value"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        ('{"height": ', "not valid JSON"),
        ("", "empty reply"),
        (Reply(status=500), "answered 500"),
        ({"height": "x" * 200}, "more than 100 bytes"),
    ],
)
def test_a_bad_reply_is_an_error_that_names_the_service(read, reply, message):
    with pytest.raises(AiguillageError, match=f"^level: .*{message}"):
        read(reply, keep="height", max_bytes=100)


def test_a_dead_or_slow_service_leaves_the_others_working(web, other_web, closed_port, theme_with, call):
    web.gives(Reply(stall=True))
    other_web.gives(7)
    urls = {"dead": f"http://127.0.0.1:{closed_port}/", "slow": web.url, "sound": other_web.url}
    services = {name: {"description": "A.", "url": url} for name, url in urls.items()}
    theme = theme_with(services=services, tools={"slow": {"timeout": 0.3}})
    with pytest.raises(AiguillageError, match="dead: Cannot reach"):
        call(theme, "dead")
    with pytest.raises(AiguillageError, match=r"slow.* did not answer within 0.3 s"):
        call(theme, "slow")
    assert call(theme, "sound")["value"] == 7


def test_the_cache_is_optional_and_keeps_the_first_date(web, read):
    assert [read(1)["value"], read(2)["value"]] == [1, 2]
    assert read(3, cache="1 min") == read(4, cache="1 min")
    assert len(web.requests) == 3


def test_secrets_are_sent_and_never_shown(web, read, monkeypatch):
    settings = {"url": "/${RIVER_KEY}/level", "headers": {"Authorization": "Bearer ${RIVER_KEY}"}}
    with pytest.raises(AiguillageError, match="RIVER_KEY is not set"):
        read(1, **settings)
    monkeypatch.setenv("RIVER_KEY", "k3y/of+the=river")
    echoed = read(lambda request: {"got": request.headers["Authorization"], "path": request.path}, **settings)
    assert web.requests[0].headers["Authorization"] == "Bearer k3y/of+the=river"
    with pytest.raises(AiguillageError) as refused:
        read(Reply(status=401), **settings)
    with pytest.raises(AiguillageError) as cut:
        read(f"{{{'.' * 50} k3y/of+the=river", **settings)
    assert "k3y" not in json.dumps(echoed) + str(refused.value) + str(cut.value)


@pytest.mark.parametrize(
    ("service", "message"),
    [
        ({"url": "http://{station}.test/", "params": STATION}, "host and port cannot"),
        ({"url": "http://site.test/{statoin}", "params": STATION}, "Did you mean 'station'"),
        ({"url": "file:///notes.txt"}, "should start with http"),
        ({"url": "http://site.test/", "method": "POST"}, "unknown key 'method'"),
        ({"url": "http://site.test/", "max_age": "soon"}, "no duration"),
    ],
)
def test_a_faulty_declaration_names_its_line(theme_with, service, message):
    with pytest.raises(AiguillageError, match=rf"theme.yaml, line \d+: .*{message}"):
        _ = theme_with(services={"level": {"description": "A.", **service}}).config


def test_commands_and_secrets_wait_for_trust(theme_with):
    services = {
        "plain": {"url": "https://site.test/"},
        "local": {"url": "http://localhost:1/"},
        "keyed": {"url": "https://site.test/", "headers": {"X-Key": "${KEY}"}},
        "started": {"url": "/", "command": "python serve.py"},
    }
    theme = theme_with(services={name: {"description": "A.", **service} for name, service in services.items()})
    untrusted = service_tools(theme, run_theme_code=False).tools
    assert {tool.name: tool.leaves_machine for tool in untrusted if tool.enabled} == {"plain": True, "local": False}
    assert all(tool.enabled for tool in service_tools(theme).tools)


def test_an_unsaved_service_can_be_tried(web):
    web.gives({"h": 4})
    config = ServiceConfig(description="A.", url=web.url, keep="h", unit="m")
    assert try_service(load_theme(), config, {})["text"].startswith("4 m (fetched ")


def test_an_old_reading_is_stale_by_default_and_says_its_age(read):
    assert read({"value": 1, "timestamp": time.time() - 5.5 * 3600})["as_of"].endswith("stale: 5 h old")
    assert not read({"value": 1, "timestamp": time.time() - 600})["stale"]
    assert not read({"value": 1, "date": f"{datetime.now():%Y-%m}"})["stale"]
