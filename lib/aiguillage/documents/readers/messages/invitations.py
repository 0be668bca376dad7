"""A meeting's time and place, which an invitation gives apart from its text."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from aiguillage.documents.readers.messages.parts import Meeting
from aiguillage.language.periods import written
from aiguillage.language.text import Language

# In Outlook's own formats, the numbers of a meeting's properties.
PLACE, START, END = 0x8208, 0x820D, 0x820E
_LABELS = {
    "en": ("Meeting", "Cancelled meeting", "When", "Where", "Repeats"),
    "fr": ("Réunion", "Réunion annulée", "Date et heure", "Lieu", "Répétition"),
}


def meetings_in(text: str) -> list[Meeting]:
    from icalendar import Calendar, vRecur

    meetings = []
    with suppress(ValueError):  # the message is still worth reading
        calendar = Calendar.from_ical(re.sub(r"(?m)[ \t]+$(?!\n[ \t])", "", text))  # spaces added on the way
        for event in calendar.walk("VEVENT"):
            start, end, length = (getattr(event.get(name), "dt", None) for name in ("DTSTART", "DTEND", "DURATION"))
            meetings.append(
                Meeting(
                    str(event.get("SUMMARY", "")),
                    start,
                    end or (start + length if start and length else None),
                    str(event.get("LOCATION", "")),
                    rule.to_ical().decode() if isinstance(rule := event.get("RRULE"), vRecur) else "",
                    str(event.get("DESCRIPTION", "")),
                    calendar.get("METHOD") == "CANCEL" or event.get("STATUS") == "CANCELLED",
                )
            )
    return meetings


def described(meeting: Meeting, language: Language) -> str:
    held, cancelled, *labels = _LABELS[language]
    lines = {cancelled if meeting.is_cancelled else held: meeting.title or "–" * meeting.is_cancelled}
    when = _when(meeting.start, meeting.end, language) if meeting.start else ""
    lines |= zip(labels, (when, meeting.place, meeting.repeats), strict=True)
    colon = " : " if language == "fr" else ": "
    return "\n".join(f"{label}{colon}{value.strip()}" for label, value in lines.items() if value.strip())


def _when(start: date, end: date | None, language: Language) -> str:
    def day(moment: date) -> str:
        return written(moment.isoformat()[:10], language)

    if not isinstance(start, datetime):
        last = end - timedelta(days=1) if end and not isinstance(end, datetime) else start  # the end is the day after
        return day(start) if last <= start else f"{day(start)} – {day(last)}"
    # A mailbox shows universal time as the time of the place where it is read.
    start = start.astimezone() if start.tzname() == "UTC" else start
    text = f"{day(start)}, {start:%H:%M}"
    if isinstance(end, datetime):
        end = end.astimezone(start.tzinfo) if start.tzinfo and end.tzinfo else end
        text += f" – {end:%H:%M}" if end.date() == start.date() else f" – {day(end)}, {end:%H:%M}"
    return f"{text} ({zone})" if (zone := getattr(start.tzinfo, "key", None) or start.tzname()) else text
