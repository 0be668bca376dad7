"""The fields of the plan form. Each edits one place of the draft's YAML, and shows the faults of that place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from aiguillage.plans.consistency import BUILT_IN_NAMES, ITEM, Fault
from aiguillage.plans.references import NAME
from aiguillage.ui.editor import Draft
from aiguillage.ui.language import t
from aiguillage.ui.plans import outline
from aiguillage.ui.plans.faults import in_the_forms_words
from aiguillage.ui.plans.outline import Place
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import as_typed, bound, row


@dataclass
class Fields:
    draft: Draft
    data: dict[str, Any]
    faults: list[Fault]
    """Those that no field has shown yet."""
    shown: int = 0
    _notes: Iterator[int] = field(default_factory=count)

    def get(self, *place: str | int) -> Any:
        return outline.get(self.data, place)

    def change(self, change: Callable[[Any], object]) -> None:
        self.draft.edit(outline.changed(self.draft.text, change))

    def put(self, place: Place, value: Any) -> None:
        self.change(lambda data: outline.put(data, place, value))

    def key(self, *place: str | int) -> str:
        return "_".join(["plan", *map(str, place)]) + f"~{self.draft.file}"

    def show_faults(self, *place: str | int) -> None:
        """Those at this place, or under it."""
        here = [fault for fault in self.faults if tuple(fault[0][: len(place)]) == place]
        self.faults = [fault for fault in self.faults if fault not in here]
        self.complain(*dict.fromkeys(in_the_forms_words(message) for _, message in here))

    def complain(self, *messages: str) -> None:
        self.shown += len(messages)
        # A container even when empty, so that the fields below keep their place, and the cursor.
        with st.container(gap=None, key=f"faults_{next(self._notes)}"):
            for message in messages:
                st.markdown(f":red[:small[:material/error: {escape(message)}]]")

    def bound(self, widget: Any, label: str, place: Place, shown: Any, change: Any = None, **options: Any) -> None:
        bound(widget, label, shown, change or partial(self.put, place), key=self.key(*place), **options)

    def text(
        self, label: str, *place: str | int, picks: Sequence[str] = (), long: bool = False, **options: Any
    ) -> None:
        """`picks` are the references that may be inserted."""
        shown = "" if self.get(*place) is None else str(self.get(*place))
        widget, height = (st.text_area, {"height": "content"}) if long else (st.text_input, {})
        with row(gap="xsmall", vertical_alignment="bottom", wrap=False):
            self.bound(widget, label, place, shown, **height, **options)
            self.picker(place, picks, extends=True)
        self.show_faults(*place)

    def picker(self, place: Place, picks: Sequence[str], *, extends: bool) -> None:
        """With `extends`, the reference goes after what is there, and otherwise in its place."""
        key = self.key("insert", *place)

        def insert(data: Any) -> None:
            before, picked = outline.get(data, place), st.session_state[key]
            if isinstance(before, list):
                before.append(picked)
            else:
                before = as_typed(self.key(*place)) or before
                outline.put(data, place, f"{str(before).rstrip()} {picked}" if extends and before else picked)

        if picks:
            advice = t("A value read from the question, or the result of an earlier step.")
            st.menu_button(
                t("Insert"), picks, key=key, help=advice, on_click=partial(self.change, insert), format_func=escape
            )

    def choice(
        self, label: str, names: Mapping[Any, str], *place: str | int, change: Any = None, **options: Any
    ) -> None:
        """The name under "" is that of no value."""
        chosen = self.get(*place)
        chosen = "" if chosen is None else str(chosen) if isinstance(chosen, dict | list) else chosen
        names = {**names, chosen: names.get(chosen, str(chosen))}
        shown = lambda one: names.get(one, one)  # noqa: E731
        self.bound(st.selectbox, label, place, chosen, change, options=list(names), format_func=shown, **options)

    def switch(self, label: str, *place: str | int, usually: bool = False) -> None:
        on = usually if self.get(*place) is None else bool(self.get(*place))
        self.bound(st.toggle, label, place, on, lambda now: self.put(place, None if now == usually else now))

    def lines(self, label: str, *place: str | int, by_language: bool = False, **options: Any) -> None:
        """One sentence a line: in one box, or in one for each language if the file groups them so."""
        value = self.get(*place)
        if len(place) < 3 and (isinstance(value, dict) or (by_language and value is None)):
            for code, name in language_names().items():
                self.lines(f"{label} · {name}", *place, code, **options)
        else:
            shown = "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")
            change = lambda typed: self.put(place, lines_of(typed))  # noqa: E731
            self.bound(st.text_area, label, place, shown, change, height="content", **options)
        self.show_faults(*place)

    def taken_names(self) -> set[str]:
        steps, slots = self.get("steps"), self.get("slots")
        ids = [str(outline.get(step, ["id"])) for step in steps] if isinstance(steps, list) else []
        return {*BUILT_IN_NAMES, ITEM, *ids, *(map(str, slots) if isinstance(slots, dict) else ())}

    def fresh_name(self, stem: str) -> str:
        return next(name for number in count(1) if (name := f"{stem}{number}") not in self.taken_names())

    def name(self, label: str, place: Place, old: str, store: Callable[[Any, str], None], **options: Any) -> None:
        """The name of a slot or a step. Its references follow it."""

        def rename(typed: str) -> None:
            new = "_".join(typed.split())
            if not NAME.fullmatch(new):
                refusals[key] = t("'{name}' cannot be a name. Use letters, digits and '_'.", name=typed)
            elif new in self.taken_names() - {old}:
                refusals[key] = t("'{name}' is taken. Choose another name.", name=new)
            else:
                self.change(lambda data: store(data, new))
                self.change(lambda data: outline.rename_references(data, old, new))

        refusals, key = st.session_state.setdefault("refused_names", {}), self.key(*place)
        self.bound(st.text_input, label, place, old, rename, **options)

    def show_refusal(self, *place: str | int) -> None:
        if refusal := st.session_state.get("refused_names", {}).pop(self.key(*place), None):
            st.markdown(f":red[:small[:material/error: {escape(refusal)}]]")


def language_names() -> dict[str, str]:
    return {"fr": t("French"), "en": t("English")}


def lines_of(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]
