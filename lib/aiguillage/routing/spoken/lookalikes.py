"""Digits and signs that look like a sum and are none: dates, phone numbers, scores, ranges, algebra."""

import re

_DASHES = str.maketrans("–—‑", "---")
_NEVER_A_SUM = re.compile(
    r"""
      (?<![\d.,]) (?: [0-3]?\d ([-/]) [0-3]?\d \1 \d\d(?:\d\d)? | \d{4} ([-/]) [01]?\d \2 [0-3]?\d ) (?![.,]?\d)  # date
    | (?<![\d.,]) [0-3]?\d \s/\s [0-3]?\d \s/\s (?:19|20)\d\d (?!\d)
    | (?<![\d.,]) (?: 0\d+ [-/] \d | \d+ [-/] 0\d )         # 06-12-34, 14/07
    | (?<![\d.,]) \d{3} - \d{2,3} - \d{4} (?!\d)            # phone
    | (?<![\d.,]) 0\d+ \s? (?:%|percent)                    # a decimal point that was lost
    | (?<![\d.,]) 0x\d | \dx \s? - | x \s? - \s             # hexadecimal, 2x - 3
    | \d \s? \( \s? \d+ \s? \)                              # 1 (800), a footnote
    | \d \s? (?:€|euros?) \s? \d                            # 12 € 50
    | \d / \d+ \s (?:squared|cubed|au\s|to\sthe|puissance)  # of the fraction, or of its denominator?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAMES = frozenset(
    ("24/7", "24/24", "7/7", "24/7/365", "9/11", "7/11", "50/50", "20/20", "80/20", "9-11", "7-11", "9-5", "24-7")
) | {"50-50", "14-18", "39-45", "9-1-1"}
_RUN = re.compile(r"\d+(?: ?[-/] ?\d+)+")


def never_a_sum(text: str) -> bool:
    return _NEVER_A_SUM.search(text.translate(_DASHES)) is not None


def doubtful_alone(written: str, *, asked: bool) -> bool:
    """For digits joined only by dashes or slashes, with no "calculate" or "=". `asked`: after "what is"."""
    written = written.translate(_DASHES)
    if len(written) > 40 or not _RUN.fullmatch(written):
        return False
    parts = re.findall(r"\d+", written)
    if len(parts) == 2 and len(parts[0]) == 4 and len(parts[1]) in (2, 4):
        start, end = int(parts[0]), int(parts[0][: 4 - len(parts[1])] + parts[1])
        if 1000 <= start < end <= 2100 and (len(parts[1]) == 4 or (start > 1700 and " " not in written)):
            return True  # 1914-1918, 2023/24
    if " " in written:
        return False
    lengths = [len(part) for part in parts]
    if written in _NAMES or ("/" not in written and (lengths in ([3, 4], [5, 4]) or len(parts) > 3)):
        return True  # 555-1234, a postcode, a serial number
    if lengths[1:] == [4] and lengths[0] <= 2 and 1 <= int(parts[0]) <= 12 and parts[1][:2] in ("19", "20"):
        return True  # 12/2024
    if asked:
        return False
    if "/" not in written:
        return max(lengths) == 1 or (max(lengths) <= 4 and int(parts[0]) <= int(parts[1]))  # a score, a range
    return lengths == [2, 2] and max(parts) <= "31" and min(parts) <= "12"  # 25/12
