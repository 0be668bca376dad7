"""The theme's bin: what was removed or replaced, to be restored or deleted for good."""

from collections.abc import Callable

import streamlit as st

from aiguillage.theme import Theme
from aiguillage.theme.bin import Binned
from aiguillage.ui.language import counted, moment, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import announce, confirmed, paged, reported, row

_A_PAGE = 15


def removed_files(theme: Theme, folders: tuple[str, ...] = ("",), after: Callable[[], None] = lambda: None) -> None:
    """Those whose path starts with one of `folders`. `after` is called once one is restored."""
    entries = [entry for entry in theme.bin.entries() if entry.file.startswith(folders)]
    if not entries:
        st.caption(t("A file that you remove or replace is kept here, and can be restored."))
        return
    for entry in paged(entries, _A_PAGE, "removed"):
        with reported(), row(border=True, wrap=False):
            _line(theme, entry, after)
    warning = counted(len(entries), "Delete this removed file for good?", "Delete these {n} removed files for good?")
    if confirmed(t("Delete them all"), warning, key="empty_bin"):
        for entry in entries:
            theme.bin.delete(entry)
        st.rerun()


def _line(theme: Theme, entry: Binned, after: Callable[[], None]) -> None:
    name, when = escape(entry.file), moment(entry.at)
    cause = t("removed on {when}", when=when) if entry.cause == "removed" else t("replaced on {when}", when=when)
    st.markdown(f"**{name}**  \n:gray[:small[{cause}]]", width="stretch")
    advice = t("The file that now has this name takes its place here.") if theme.find(entry.file) else None
    if st.button(t("Restore"), f"restore_{entry.id}", advice, icon=":material/undo:"):
        theme.restore(entry)
        after()
        announce(t("{name} is restored.", name=entry.file))
    warning = t("Delete this copy of **{name}** for good?", name=name)
    if confirmed(t("Delete"), warning, key=f"purge_{entry.id}", type="tertiary"):
        theme.bin.delete(entry)
        st.rerun()
