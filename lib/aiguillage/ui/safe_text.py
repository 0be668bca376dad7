"""Text from users, models, documents and tools stays text.

Streamlit's Markdown loads images and reads $maths$ and :directives:, so such text never reaches it unescaped.
"""

import re

from aiguillage.system.safe_html import answer_html, passage_html

__all__ = ["answer_html", "escape", "passage_html"]

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit replaces :shortcodes: and arrows after it has read the escapes. An invisible joiner breaks them up.
_REPLACED_LATE = re.compile(r":(?=[\w+/-]+:)|(?<!\S)[-<>~](?=[-=>]+(?!\S))")


def escape(text: object) -> str:
    """For a label, a caption or an alert: Markdown that shows exactly `text`, on one line."""
    line = _REPLACED_LATE.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)
