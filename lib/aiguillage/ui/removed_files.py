"""The theme's bin: what was removed or replaced, to be restored or deleted for good."""

import streamlit as st

from aiguillage.theme.bin import Binned
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.adding import forget_reports
from aiguillage.ui.documents.indexing import index_in_background
from aiguillage.ui.language import counted, moment, t
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import confirmed, paged, reported, row

_A_PAGE = 15


def removed_files(bench: Bench, folders: tuple[str, ...] = ("",)) -> None:
    """Those whose path starts with one of `folders`."""
    theme = bench.theme
    entries = [entry for entry in theme.bin.entries() if entry.file.startswith(folders)]
    if not entries:
        st.caption(t("A file that you remove or replace is kept here, and can be restored."))
        return
    for entry in paged(entries, _A_PAGE, "removed"):
        with reported(), row(border=True, wrap=False):
            _line(bench, entry)
    warning = counted(len(entries), "Delete this removed file for good?", "Delete these {n} removed files for good?")
    if confirmed(t("Delete them all"), warning, key="empty_bin"):
        for entry in entries:
            theme.bin.delete(entry)
        st.rerun()


def _line(bench: Bench, entry: Binned) -> None:
    theme, name, when = bench.theme, escape(entry.file), moment(entry.at)
    cause = t("removed on {when}", when=when) if entry.cause == "removed" else t("replaced on {when}", when=when)
    st.markdown(f"**{name}**  \n:gray[:small[{cause}]]", width="stretch")
    advice = t("The file that now has this name takes its place here.") if theme.find(entry.file) else None
    if st.button(t("Restore"), f"restore_{entry.id}", advice, icon=":material/undo:"):
        theme.restore(entry)
        forget_reports(bench)
        st.session_state["announcement"] = t("{name} is restored.", name=entry.file)
        if entry.file.startswith("documents/"):
            index_in_background(bench)
        st.rerun()
    warning = t("Delete this copy of **{name}** for good?", name=name)
    if confirmed(t("Delete"), warning, key=f"purge_{entry.id}", type="tertiary"):
        theme.bin.delete(entry)
        st.rerun()
