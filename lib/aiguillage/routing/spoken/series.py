"""Reads a question about a list of numbers: statistics, an alert on the last value, or outliers."""

import re
from decimal import Decimal
from typing import Any

from aiguillage.language.numerals import json_number, parse_number_list
from aiguillage.messages import msg
from aiguillage.routing.spoken.courtesy import ASKING, COMPUTING, FRAME, POLITE
from aiguillage.routing.spoken.notation import Rules
from aiguillage.routing.spoken.reading import Reading, ask_back
from aiguillage.routing.spoken.sentence import NUMBER, Sentence

_MOST_WORDS_AROUND = 60
_FIGURES = {
    "[arithmetic] mean | average | avg | moyenne [arithmetique] | valeur moyenne": "mean",
    "median | mediane": "median",
    "[sample] (standard deviation|std [dev]|stdev|stddev) | ecart type": "std",
    "[sample] variance": "variance",
    "min | minimum | minimale | smallest | lowest | plus (petit|petite|basse)": "min",
    "max | maximum | maximale | largest | biggest | highest | greatest | plus (grand|grande|haute|elevee)": "max",
    "slope | trend [line] | pente | tendance": "slope",
    """[descriptive|summary|basic] (stats|statistics) | [statistical] (summary|analysis) | summarize
    | summarise | describe
    | analyze | analyse [statistique] | analyser | analysez | statistiques [descriptives] | stats descriptives
    | resume [statistique] | decris | linear regression | regression [lineaire]""": "all",
}
_TOPICS = Rules(
    {
        **_FIGURES,
        """outlier | outliers | anomalies | aberrantes | aberrants | anormales | anormaux | atypiques | extremes
        | (unusual|abnormal|anomalous|odd|outlying) (values|points|readings|ones) | stand out | intrus""": "outliers",
        """anomaly | anomalous | abnormal | unusual | suspicious | out of line | stands out | anomalie
        | anormal | anormale
        | aberrant | aberrante | atypique | inhabituelle | suspecte""": "odd",
        """normal | normale | [too] far from [the trend] | in line with [the trend] | (s ecarte
        |sort) de la tendance""": "usual",
        "alert | alerte | alerter": "alert",
        "last | latest | final | most recent | dernier | derniere": "last",
        f"""{POLITE} | {FRAME} | {ASKING} | {COMPUTING} | of | for | in | on | from | among | between
        | and | a | an | any
        | these | those | their | its | my | there | here | which | with | following | value | values | number | numbers
        | series | list | data | set | dataset | sequence | column | point | points | reading | readings | measurement
        | measurements | scores | grades | figures | sample | detect | identify | spot | check | look | flag | contain
        | should | trigger | raise | take | whether | if | about | de | d | du | des | pour | dans | sur | parmi | entre
        | et | un | une | ces | cette | mes | ma | leur | sa | son | y | voici | avec | suivante | suivantes | suivants
        | valeur | valeurs | nombre | nombres | chiffres | serie | liste | suite | donnees | colonne | mesure | mesures
        | releve | releves | notes | echantillon | detecte | detecter | repere | reperer | identifie
        | verifie | verifier
        | contient | declenche | declencher | elle | elles | si | en | {{ | }} | = | ;""": "",
    }
)
_SIGMAS = "(sigma|sigmas|standard (deviation|deviations)|ecarts types|ecart type)"
_THRESHOLD = Rules(
    {
        f"(threshold|seuil) [of|de|a|at|=|:] # [{_SIGMAS}]": "",
        f"(at|beyond|over|more than|a [plus de]|au dela de) # {_SIGMAS}": "",
    }
)
# What may stand between the numbers of one list.
_INSIDE = {NUMBER, ",", ";", "|", "and", "et", "&", "-", "+", "%", "un", "."}
_UNITS = re.compile(r"(?i) ?(?:[€$£%]|\beuros?\b|\bdollars?\b)")


def read_series(sentence: Sentence) -> Reading | None:
    threshold, words, numbers = without_threshold(sentence)
    if not numbers or len(sentence.currencies) > 1:
        return None
    first, last = numbers[0], numbers[-1]
    start, end = sentence.numbers[first].start, sentence.numbers[last].end
    before, after = words[:first], words[last + 1 :]
    if before[-1:] == ["-"] and sentence.text[start - 1] in "-−–":
        before, start = before[:-1], start - 1
    # The heading that comes with a column pasted from a spreadsheet.
    if re.search(r"\n[^\W\d]+ *\r?\n$", sentence.text[max(0, start - 40) : start]) and not _TOPICS.cover(before[-1:]):
        before = before[:-1]
    percents = words[first : last + 2].count("%")
    after = after[1:] if after[:1] == ["%"] else after
    if not {*words[first:last]} <= _INSIDE or percents not in (0, len(numbers)) or _is_idiom(before, after):
        return None
    if (request := read_request([*before, ",", *after], threshold)) is None:
        return None
    written = _UNITS.sub("", sentence.text[start:end])
    values = parse_number_list(written, sentence.convention)
    if values is None:
        return _ask_for_separators(sentence, request[0]) if re.fullmatch(r"[0-9\s,.;]+", written) else None
    if len(values) < 2 or (threshold is None and sentence.only_years()):
        return None
    if request[0] == "alerte" and len(values) < 3:  # "alert at 6 30"
        return None
    slots = {"values": [json_number(value) for value in values], **request[1]}
    return Reading(
        request[0],
        slots,
        msg("the whole question reads as {request} on {count} numbers", request=request[0], count=len(values)),
    )


def without_threshold(sentence: Sentence) -> tuple[Decimal | None, list[str], list[int]]:
    """The threshold, the words with its phrase blanked, and the positions of the other numbers."""
    words = list(sentence.words)
    count = len(words)
    for at in (at for at in range(count) if min(at, count - at) < _MOST_WORDS_AROUND):
        if found := _THRESHOLD.match(words, at):
            position = words.index(NUMBER, at)
            # "Seuil de 100" is a level, not a number of standard deviations.
            if 0 < (threshold := sentence.numbers[position].value) <= 6:
                words[at : found.end] = [":"] * (found.end - at)
                return threshold, words, [other for other in sentence.numbers if other != position]
    return None, words, list(sentence.numbers)


def read_request(words: list[str], threshold: Decimal | None) -> tuple[str, dict[str, Any]] | None:
    """The plan that the words around a list ask for, and its slots but the values."""
    topics = {*(_TOPICS.cover(words) or ())} - {""} if len(words) <= _MOST_WORDS_AROUND else set()
    limit = {} if threshold is None else {"threshold": json_number(threshold)}
    if topics and topics <= {*_FIGURES.values()}:
        return None if limit else ("stats", {"asked": topics.pop() if len(topics) == 1 else "all"})
    if topics <= {"last", "alert", "odd", "usual", "outliers"} and ("alert" in topics or {"last"} < topics):
        return None if {"outliers", "alert"} == topics else ("alerte", limit)
    return ("outliers", limit) if topics and topics <= {"outliers", "odd"} else None


def _is_idiom(before: list[str], after: list[str]) -> bool:
    """ "I mean 3 and 4", "what does 1, 2, 3 mean?", "10, 20 min"."""
    verb = any(before[at : at + 2] in (["i", "mean"], ["you", "mean"], ["we", "mean"]) for at in range(len(before)))
    return verb or after[:1] in (["mean"], ["min"], ["max"], ["minimum"], ["maximum"])


def _ask_for_separators(sentence: Sentence, plan: str) -> Reading:
    return ask_back(
        plan,
        sentence.language,
        msg("the list can be split in several ways"),
        msg("I cannot tell how to read this list. Put semicolons between the numbers, as in 1.5; 2; 1250."),
    )
