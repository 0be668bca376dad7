"""Turns a service's reply into a result that carries its date, its unit and whether it is stale."""

import math
import time
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from aiguillage.errors import ToolError
from aiguillage.language.numerals import format_number
from aiguillage.language.text import Language, fold, shorten
from aiguillage.system.catalogues import catalogue
from aiguillage.tables.numbers import is_blank, is_withheld
from aiguillage.theme.connections import ServiceConfig
from aiguillage.tools.service.dates import Moment, age_text, read_moment, read_moments
from aiguillage.tools.service.reply import as_number, pick, pick_if_present

# Where the date and the unit are looked for when the theme does not say.
_DATE_NAMES = ("timestamp", "measured_at", "observed_at", "horodatage", "datetime", "time", "date", "updated_at")
_UNIT_NAMES = ("unit", "units", "unite")


def dated_result(reply: Any, config: ServiceConfig, fetched_at: float, language: Language) -> dict[str, Any]:
    """One value is `value`; a series adds `values` and `dates`; records are `rows`; one record gives its fields."""
    kept = pick(reply, config.keep or "")
    stamp = pick_if_present(reply, config.timestamp) if config.timestamp else _usual(reply, config, _DATE_NAMES)
    unit = pick(reply, config.unit_from) if config.unit_from else config.unit or _usual(reply, config, _UNIT_NAMES)
    fields, date = _series(kept, stamp) if isinstance(kept, list) else (_record(kept), _latest(stamp))
    if fields.get("value", "") is None and not isinstance(kept, dict):
        raise ToolError("The service has no value for this request. Check the arguments, or try again later.")
    unit = _single(unit)
    when = _freshness(date, config, fetched_at, language)
    value = fields.get("value")
    if isinstance(value, str | int | float):
        text = f"{_shown(value, language)} {unit}".strip() + f" ({when['as_of']})"
    else:
        text = (catalogue(language).say("in {unit}, ", unit=unit) if unit else "") + when["as_of"]
    ours = {"text": text, "unit": unit, **when}
    # A field of the service's own that bears one of our names is kept under another.
    theirs = {
        f"service_{name}" if name in ours else name: item
        for name, item in fields.items()
        if not (name in ours and item in (ours[name], date))
    }
    return {"text": text, **theirs, **ours}


def _record(kept: Any) -> dict[str, Any]:
    return kept if isinstance(kept, dict) else {"value": _finite(as_number(kept))}


def _series(items: list[Any], stamp: Any) -> tuple[dict[str, Any], Any]:
    """The items oldest first, gaps left out, and the date of the last one."""
    if not all(isinstance(item, dict | list) for item in items):
        items = [_finite(as_number(item)) for item in items]
    if any(isinstance(item, int | float) for item in items):
        items = [None if isinstance(item, str) and (is_blank(item) or is_withheld(item)) else item for item in items]
    paired = isinstance(stamp, list) and len(stamp) == len(items)
    stamps = stamp if paired else [_latest(stamp)] * len(items)
    entries = [entry for entry in zip(items, stamps, read_moments(stamps), strict=True) if entry[0] is not None]
    if not entries:
        return {"value": None}, None
    in_order = paired and all(moment for _, _, moment in entries)
    if in_order:
        entries.sort(key=lambda entry: entry[2].at if entry[2] else 0)
    items = [item for item, _, _ in entries]
    dates = [moment.iso() if moment else date for _, date, moment in entries]
    if any(isinstance(item, dict | list) for item in items):
        return {"rows": items}, dates[-1]
    # With no dates to order them by, or several values at one date, nothing says which is the latest.
    has_latest = len(items) == 1 or (in_order and dates[-1] != dates[-2])
    fields = {"value": items[-1]} if has_latest else {}
    return {**fields, "values": items, **({"dates": dates} if paired else {})}, dates[-1]


def _freshness(date: Any, config: ServiceConfig, fetched_at: float, language: Language) -> dict[str, Any]:
    say, source = catalogue(language).say, "fetched" if date in (None, "") else "service"
    # The time of fetching says nothing of the age of a value that should have come with its own date.
    undated = source == "fetched" and config.timestamp is not None
    moment = Moment(datetime.fromtimestamp(fetched_at, UTC)) if source == "fetched" else read_moment(date)
    shown = moment.shown(language) if moment else shorten(str(date), 40)
    as_of = say("fetched {date}", date=shown) if source == "fetched" else say("as of {date}", date=shown)
    age = time.time() - moment.at.timestamp() if moment and not undated else math.inf
    limit = config.max_age if config.max_age is not None else moment.usual_life if moment and not undated else math.inf
    if stale := age > limit:
        unknown = say("; warning, unreadable date: it may be stale")
        as_of += unknown if age == math.inf else say("; warning, stale: {age} old", age=age_text(age, language))
    return {"date": moment.iso() if moment else str(date), "date_source": source, "stale": stale, "as_of": as_of}


def _usual(reply: Any, config: ServiceConfig, names: tuple[str, ...]) -> Any:
    """A field with one of the usual names: in the part kept, else beside it, else further up."""
    steps = config.keep.split(".") if config.keep else []
    for depth in range(len(steps), -1, -1):
        holder = pick_if_present(reply, ".".join(steps[:depth]))
        sample = holder[0] if isinstance(holder, list) and holder else holder
        keys = {fold(key): key for key in sample} if isinstance(sample, dict) else {}
        for name in filter(keys.__contains__, names):
            found = pick_if_present(holder, keys[name])
            if names is _UNIT_NAMES or read_moment(_latest(found)):
                return found
    return None


def _latest(stamp: Any) -> Any:
    if not isinstance(stamp, list):
        return stamp
    readable = {moment.at: date for date in stamp if (moment := read_moment(date))}
    return readable[max(readable)] if readable else stamp[-1] if stamp else None


def _single(unit: Any) -> str:
    units = {item for item in (unit if isinstance(unit, list) else [unit]) if isinstance(item, str)}
    return shorten(units.pop(), 30) if len(units) == 1 else ""


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _shown(value: str | float, language: Language) -> str:
    if isinstance(value, str | bool):
        return shorten(str(value), 200)
    return format_number(Decimal(str(value)), language)
