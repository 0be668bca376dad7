"""Follow-ups that need no model: the previous plan again, with exactly one value changed."""

import re

from aiguillage.language.calendar_words import MONTHS, WEEKDAYS
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence, Span, plain
from aiguillage.language.text import Language
from aiguillage.language.words import ARTICLES, QUESTION_WORDS
from aiguillage.messages import msg
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import TABLE_LOOKUP
from aiguillage.routing.dates import YEARS
from aiguillage.routing.direct import Reader
from aiguillage.routing.references import Leaning, shortened_fragments, with_pronoun_replaced
from aiguillage.routing.spoken import read_follow_up
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run

STAGE = "follow-up"
SPOKEN_PLANS = ("calcul", "tva", "stats", "alerte", "outliers")
_READ_WHOLE = ("pattern", "spoken", "table", STAGE)
# With these, "and for Lyon?" only names a value. Any other ("and to Lyon?", "and without Lyon?") gives it a role.
_NEUTRAL = ARTICLES | {"for", "pour", "of", "de", "d", "about", "celui", "celle", "ceux", "celles"}
_MOST_BARE_WORDS = 4
_YES = {"oui", "yes", "yep", "ok", "exactement", "exactly"}


def continue_calculation(reader: Reader, previous: Run, question: str, language: Language) -> Route | None:
    """As in "et à 10 % ?" or "and times 3?"."""
    route = previous.route
    if not _was_read(previous) or route.plan not in SPOKEN_PLANS:
        return None
    reading = read_follow_up(question, language, route.plan, route.slots, previous.value)
    return reader.from_reading(reading, STAGE)


def change_one_value(reader: Reader, previous: Run, lean: Leaning, language: Language) -> Route | None:
    """As in "and for the Cévennes?" after a pattern or a table look-up."""
    if not _was_read(previous) or not lean.rest:
        return None
    if previous.route.plan == TABLE_LOOKUP:
        return _other_cell(reader, previous, lean, language)
    return _other_slot(reader, previous, lean, language) if lean.elliptical and not lean.points else None


def change_to_bare_value(reader: Reader, previous: Run, sentence: Sentence, language: Language) -> Route | None:
    """As in "Le Cévennes ?". With no "and" to announce a value, free text is not taken for one."""
    plan = reader.library.parsed.get(previous.route.plan or "")
    if plan is None or not 0 < len(sentence.words) <= _MOST_BARE_WORDS:
        return None
    if plan.name != TABLE_LOOKUP and any(slot.type == "text" for slot in plan.slots.values()):
        return None
    bare = Leaning(sentence.typed(0, len(sentence.words)), elliptical=True, points=False)
    return change_one_value(reader, previous, bare, language)


def complete_look_up(reader: Reader, previous: Run, sentence: Sentence, language: Language) -> Route | None:
    """The reply to "Did you mean Aubrac or Armorique?": the earlier question, with the row that was chosen."""
    if not _lacked_a_detail(previous) or previous.route.plan != TABLE_LOOKUP or not sentence.words:
        return None
    offered = [name.strip() for name in re.findall(r'[«"]([^»"]+)[»"]', previous.answer)]
    said = set(sentence.core) - _NEUTRAL - _YES
    chosen = [name for name in offered if said <= set(plain(name).split())]
    if len(chosen) != 1 or not (said or _YES.intersection(sentence.words)):
        return None
    earlier = Sentence(previous.question)
    # The longest beginning that still reads keeps all that the question said of the column.
    for end in range(len(earlier.words), 0, -1):
        question = f"{earlier.typed(0, end)} {chosen[0]}"
        route = reader.by_table(question, language)
        if route and route.slots.get("label") == chosen[0]:
            return route.model_copy(update={"stage": STAGE, "query": question})
    return None


def read_alone(
    reader: Reader, previous: Run, sentence: Sentence, lean: Leaning | None, language: Language
) -> Route | None:
    """The route of a message that is read whole, unless it would lose something that the conversation gave it."""
    route = reader.read(sentence, language)
    if route is None and lean and lean.rest and not lean.points:
        route = reader.read(Sentence(lean.rest), language)  # "and what is 3 times 4?"
    if route is None or not (lean or is_reply(previous, sentence)):
        return route
    if "clarification" in route.slots:
        return None
    if is_reply(previous, sentence) and previous.route.stage != "spoken":
        # "12/03" or "10-15" is the date or the range that was asked for.
        return None if route.plan == "calcul" and re.fullmatch(r"[\d\s/.,:x-]+", sentence.text) else route
    if lean is None or not route.slots:
        return route
    if route.stage == "spoken" and _needs_earlier_value(sentence, lean):
        return None
    # A pattern's own words may hold a pronoun; the other readers skip small words.
    dropped = route.plan == previous.route.plan and previous.route.slots.keys() - route.slots.keys()
    return None if dropped or (lean.points and route.stage == "table") else route


def is_reply(previous: Run, sentence: Sentence) -> bool:
    """Whether a message answers the question that the last run asked back, rather than asking a new one."""
    asks = len(sentence.core) > 2 and (QUESTION_WORDS.intersection(sentence.core[:3]) or "?" in sentence.text)
    return _lacked_a_detail(previous) and not asks


def _lacked_a_detail(run: Run) -> bool:
    """Choices are taken by their number alone, so no other message is a reply to them."""
    return run.stop == "needs_input" and not run.choices


def _needs_earlier_value(sentence: Sentence, lean: Leaning) -> bool:
    """As in "et moins 10 + 3 ?" or "half of that", but not "12 fois 7, ça fait combien ?"."""
    if re.match(r"(?i)[-−+]|(?:moins|plus|minus)\b", lean.rest):
        return True
    idiom = sentence.holds("ca fait") or sentence.holds("ca donne")
    return lean.points and not (idiom and len(find_numbers(sentence.text)) > 1)


def _was_read(run: Run) -> bool:
    return run.stop == "answered" and run.route.stage in _READ_WHOLE and bool(run.route.slots)


def _other_slot(reader: Reader, previous: Run, lean: Leaning, language: Language) -> Route | None:
    name, slots = previous.route.plan or "", previous.route.slots
    if not reader.library.is_active(name) or not (plan := reader.library.get(name)).patterns:
        return None
    # Doing something again to something else is for the user to ask in full.
    if _may_act(reader.library, name):
        return None
    fragment, earlier = Sentence(lean.rest), Sentence(previous.route.query or previous.question)
    changes: dict[str, object] = {}
    for start in range(len(shortened_fragments(lean.rest))):
        for end in range(start + 1, len(fragment.words) + 1):
            for slot in plan.slots.keys() & slots.keys():
                if _fits_around(fragment, start, end, earlier, slots[slot]):
                    value = _read(reader, previous, slot, Span(fragment, start, end), language)
                    changes |= {} if value is None else {slot: value}
    if len(changes) != 1:
        return None
    [(slot, value)] = changes.items()
    reason = msg("A follow-up: the plan {name} again, with {slot} = {value}.", name=name, slot=slot, value=value)
    query = _replaced(earlier, slots[slot], value) or f"{earlier.text} ({value})"
    return Route(kind=plan.kind, plan=name, stage=STAGE, reason=reason, score=1.0, slots=slots | changes, query=query)


def _may_act(library: PlanLibrary, name: str) -> bool:
    plan = library.get(name)
    tools = map(library.toolbox.find_local, plan.step_tools)
    nested = (step.plan for step in plan.steps if step.plan)
    return any(tool is None or tool.acts for tool in tools) or any(_may_act(library, other) for other in nested)


def _fits_around(fragment: Sentence, start: int, end: int, earlier: Sentence, old: object) -> bool:
    """Whether the words around a new value say nothing new: they are neutral, or stood around the old one too."""
    before = [word for word in fragment.words[:start] if word not in _NEUTRAL]
    after = fragment.words[end:]
    if not before and not after:
        return True
    line = " ".join(word for word in earlier.words if word not in _NEUTRAL)
    old_words = [word for word in plain(str(old)).split() if word not in _NEUTRAL]
    return f" {' '.join([*before, *old_words, *after])} " in f" {line} "


def _read(reader: Reader, previous: Run, slot: str, span: Span, language: Language) -> object:
    plan = reader.library.get(previous.route.plan or "")
    slots, old = reader.matcher.reader(plan), previous.route.slots[slot]
    kind = plan.slots[slot].type
    if kind == "text":
        # Any words fit a text slot, so they must look like the old value: "and the temperature?" is no station.
        alike = span.typed[0].isupper() and str(old)[:1].isupper() and not {*WEEKDAYS, *MONTHS} & set(span.words)
        return slots.read(slot, span, language) if alike and span.end == len(span.sentence.words) else None
    value = slots.read(slot, span, language)
    if kind == "number" and (value in YEARS) != (old in YEARS) and span.typed.startswith(("19", "20")):
        return None  # "and for 2024?" is no quantity
    if value is None and kind == "choice":
        return slots.sibling(slot, span, str(old))
    return value


def _replaced(earlier: Sentence, old: object, new: object) -> str | None:
    words = plain(str(old)).split()
    for start in range(len(earlier.words)):
        if words and earlier.words[start : start + len(words)] == words:
            head, tail = earlier.spans[start][0], earlier.spans[start + len(words) - 1][1]
            return f"{earlier.text[:head]}{new}{earlier.text[tail:]}"
    return None


def _other_cell(reader: Reader, previous: Run, lean: Leaning, language: Language) -> Route | None:
    """Another row of the same column, or another column of the same row."""
    old = previous.route.slots
    fragments = shortened_fragments(lean.rest)
    skipped = Sentence(lean.rest).words[: len(fragments) - 1]
    questions = []
    if lean.points and (resolved := with_pronoun_replaced(lean.rest, old["label"])):
        questions = [(resolved, "where")]
    elif lean.elliptical and (_NEUTRAL | {"en", "in"}).issuperset(skipped):
        questions = [(f"{old['column']} {fragments[-1]}", "column"), (f"{fragments[-1]} {old['label']}", "where")]
    found = []
    for question, kept in questions:
        route = reader.by_table(question, language)
        if route and all(route.slots.get(key) == old[key] for key in ("table", kept)):
            found.append(route.slots)
    if len(found) != 1:
        return None
    query = f"{found[0]['column']} {found[0]['label']}"
    reason = msg(
        "A follow-up on the table {old}: {found} of {found2}.",
        old=old["table"],
        found=found[0]["column"],
        found2=found[0]["label"],
    )
    return Route(kind="direct", plan=TABLE_LOOKUP, stage=STAGE, reason=reason, score=1.0, slots=found[0], query=query)
