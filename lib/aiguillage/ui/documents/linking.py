"""The folders that a theme reads where they lie."""

import streamlit as st

from aiguillage.documents.freshness import SHARE_SECONDS
from aiguillage.documents.linked import linked_folders, list_linked
from aiguillage.ui.bench import Bench
from aiguillage.ui.documents.indexing import index_in_background
from aiguillage.ui.language import t, translate
from aiguillage.ui.safe_text import escape
from aiguillage.ui.widgets import reported, row


def link_folders(bench: Bench, busy: bool) -> None:
    knowledge = bench.engine.knowledge
    with st.form("link", border=False), row(vertical_alignment="bottom"):
        advice = t("On the machine that runs Aiguillage. Its files stay there, and their changes are followed.")
        path = st.text_input(t("A folder to read in place"), placeholder="/mnt/…", help=advice, key="folder").strip()
        linking = st.form_submit_button(t("Link"), disabled=busy, key="link_folder")
    with reported():
        if linking and path:
            knowledge.link(path)
            index_in_background(bench)
        for name, folder in linked_folders(bench.theme).items():
            with row():
                st.markdown(f":material/folder: **{escape(name)}** :gray[{escape(str(folder))}]", width="stretch")
                if st.button(t("Unlink"), f"unlink_{name}", disabled=busy, size="small"):
                    knowledge.unlink(name)
                    index_in_background(bench)
            for cause in list_linked(name, folder, SHARE_SECONDS).unreachable.values():
                st.warning(escape(translate(cause)), icon=":material/cloud_off:")
