"""Documents: add files and sites, see what was indexed, try a search; and the theme's tables."""

from collections import Counter
from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from aiguillage.errors import AiguillageError
from aiguillage.knowledge.base import FileState
from aiguillage.knowledge.ingestion import IngestReport, Progress
from aiguillage.knowledge.limits import MAX_CRAWL_DEPTH
from aiguillage.knowledge.tables import Tables
from aiguillage.text import fold
from aiguillage.ui.bench import Bench
from aiguillage.ui.frame import open_page
from aiguillage.ui.jobs import Job, forget_job, is_running, job_result, start_job
from aiguillage.ui.language import counted, figure, t
from aiguillage.ui.safe_text import escape, passage_html
from aiguillage.ui.sources import citation, original
from aiguillage.ui.widgets import announce, confirmed, empty_state, reported, row, sections, table

JOB = "ingest"
PASSAGES_A_PAGE = 10
MOST_LISTED = 2000


def index_in_background(
    bench: Bench, add: Callable[[Job], dict[str, str]] = lambda job: {}, *, rebuild: bool = False
) -> None:
    """`add` stores new documents first, and gives the cause for each one that it could not."""
    knowledge = bench.engine.knowledge

    def work(job: Job) -> IngestReport:
        refused = add(job)
        report = (knowledge.rebuild if rebuild else knowledge.ingest)(job.report)
        report.problems |= refused
        return report

    start_job(bench.theme, JOB, work)


def describe(progress: Progress) -> tuple[float, str]:
    stage = {
        "copying": t("Copying", "Copie"),
        "fetching": t("Fetching", "Téléchargement"),
        "reading": t("Reading", "Lecture"),
        "embedding": t("Indexing meaning", "Indexation du sens"),
    }[progress.stage]
    return progress.done / max(progress.total, 1), f"{stage} {progress.done} / {progress.total} {escape(progress.name)}"


def last_ingest(bench: Bench) -> None:
    if report := job_result(bench.theme, JOB, describe):
        added, updated, passages = len(report.added), len(report.updated), figure(report.passages)
        summary = t(
            f"Index up to date: {added} added, {updated} updated, {passages} passages in all.",
            f"Index à jour : {added} ajout(s), {updated} mise(s) à jour, {passages} passages en tout.",
        )
        st.success(summary, icon=":material/check_circle:")
        if report.problems:
            causes = [f"- **{escape(name)}**: {escape(cause)}" for name, cause in list(report.problems.items())[:20]]
            st.warning("\n".join(causes), title=counted(len(report.problems), "not indexed", "non indexé(s)"))
        if report.embedder_problem:
            st.warning(escape(report.embedder_problem))


def upload(bench: Bench, busy: bool) -> None:
    label = t("PDF, Word, PowerPoint, OpenDocument, HTML, text…", "PDF, Word, PowerPoint, OpenDocument, HTML, texte…")
    # A new key empties the box once its files are taken.
    batch = st.session_state.setdefault("upload_batch", 0)
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload_{batch}", disabled=busy)
    knowledge = bench.engine.knowledge

    def add(job: Job) -> dict[str, str]:
        refused = {}
        for file in files:
            try:
                knowledge.add_file(file.name, file.getvalue())
            except AiguillageError as error:
                refused[file.name] = str(error)
        return refused

    if files and not busy:
        st.session_state["upload_batch"] += 1
        index_in_background(bench, add)


def add_site(bench: Bench, busy: bool) -> None:
    with st.form("site", border=False), row(vertical_alignment="bottom"):
        url = st.text_input(
            t("A web page or a site", "Une page web ou un site"), placeholder="https://…", key="url"
        ).strip()
        advice = t(
            "0 takes this page only; 1 also those that it links to.", "0 : cette page seule ; 1 : aussi ses liens."
        )
        depth = st.number_input(t("Depth", "Profondeur"), 0, MAX_CRAWL_DEPTH, help=advice, key="depth", width=110)
        fetching = st.form_submit_button(t("Fetch", "Récupérer"), disabled=busy, key="fetch")
    st.caption(
        t("Fetching contacts that site from this machine.", "La récupération contacte ce site depuis cette machine.")
    )
    if fetching and url:
        knowledge = bench.engine.knowledge
        index_in_background(bench, lambda job: knowledge.add_site(url, depth, progress=job.report).problems)


def state_names() -> dict[str, str]:
    return {
        "failed": t("Failed", "En échec"),
        "waiting": t("Waiting", "En attente"),
        "keywords_only": t("Keywords only", "Mots-clés seuls"),
        "ready": t("Ready", "Prêt"),
    }


def index_buttons(bench: Bench, files: list[FileState], busy: bool) -> None:
    states = Counter(file.state for file in files)
    passages = counted(sum(file.passages for file in files), "passage(s)", "passage(s)")
    by_state = " · ".join(f"{state_names()[state]} {figure(count)}" for state, count in states.items())
    with row():
        st.markdown(
            f"**{counted(len(files), 'file(s)', 'fichier(s)')}** :gray[· {passages} · {by_state}]", width="stretch"
        )
        if st.button(t("Update the index", "Mettre l'index à jour"), "update", icon=":material/sync:", disabled=busy):
            index_in_background(bench)
        if st.button(t("Rebuild", "Reconstruire"), "rebuild", icon=":material/build:", disabled=busy):
            index_in_background(bench, rebuild=True)


def file_table(files: list[FileState]) -> list[FileState]:
    """Gives the files that it lists, faulty ones first."""
    hint = t("Filter by name", "Filtrer par nom")
    wanted = fold(st.text_input(hint, placeholder=hint, label_visibility="collapsed", key="filter"))
    names = state_names()
    listed = sorted((file for file in files if wanted in fold(file.source)), key=lambda file: file.state != "failed")
    listed = listed[:MOST_LISTED]
    any_problem = any(file.problem for file in listed)
    rows = [
        {
            t("File", "Fichier"): file.source,
            t("State", "État"): names[file.state],
            "Passages": file.passages,
            "Date": file.date,
        }
        | ({"Cause": file.problem} if any_problem else {})
        for file in listed
    ]
    table(rows, height=min(len(rows), 14) * 33 + 36)
    return listed


def file_panel(bench: Bench, files: dict[str, FileState]) -> None:
    file = files[st.selectbox(t("File", "Fichier"), list(files), key="file", label_visibility="collapsed")]
    with row():
        original(bench.theme, file.source, file.url, "file")
        if confirmed(
            t("Remove", "Retirer"), t("The file leaves the theme.", "Le fichier quitte le thème."), key="remove"
        ):
            bench.engine.knowledge.remove(file.source)
            forget_job(bench.theme, JOB)
            announce(t("Document removed.", "Document retiré."))
    if file.state in ("failed", "waiting"):
        st.warning(escape(file.problem) or t("Not indexed yet.", "Pas encore indexé."))
        return
    passages = bench.engine.knowledge.passages(file.source)
    pages = -(-len(passages) // PASSAGES_A_PAGE)
    page = st.pagination(pages, key=f"page_{file.source}") if pages > 1 else 1
    with st.container(height=410, gap="xsmall"):
        for passage in passages[(page - 1) * PASSAGES_A_PAGE : page * PASSAGES_A_PAGE]:
            st.caption(escape(citation(passage)))
            st.html(passage_html(passage.text))


def documents(bench: Bench) -> None:
    busy = is_running(bench.theme, JOB)
    dropping, fetching = st.columns(2, border=True)
    with dropping:
        upload(bench, busy)
    with fetching:
        add_site(bench, busy)
    with st.container(), reported():
        last_ingest(bench)
    if not (files := bench.engine.knowledge.files()):
        no_documents()
        return
    index_buttons(bench, files, busy)
    listing, panel = st.columns(2, gap="medium")
    with listing:
        listed = file_table(files)
    if listed:
        with panel:
            file_panel(bench, {file.source: file for file in listed})


def no_documents() -> None:
    advice = t(
        "Add files, and the assistant answers from them, with sources.",
        "Ajoutez des fichiers : l'assistant y répondra, sources à l'appui.",
    )
    empty_state("description", t("No documents yet", "Aucun document pour l'instant"), advice)


def search(bench: Bench) -> None:
    knowledge = bench.engine.knowledge
    if not knowledge.has_documents:
        no_documents()
        return
    label = t("A question or a few words", "Une question ou quelques mots")
    query = st.text_input(label, key="query", icon=":material/search:").strip()
    st.caption(
        t(
            "No model is called. What it would be given is marked.",
            "Sans appel au modèle. Ce qu'il recevrait est surligné.",
        )
    )
    if not query:
        return
    with st.spinner():
        found, sent = knowledge.search(query), {passage.text: passage.excerpt for passage in knowledge.retrieve(query)}
    if not sent:
        st.info(
            t("The documents do not seem to hold the answer.", "Les documents ne semblent pas contenir la réponse.")
        )
    for passage in found:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{escape(citation(passage))}** :gray-badge[score {figure(passage.score, 2)}]")
            st.html(passage_html(passage.text, sent.get(passage.text, "")))


def tables(bench: Bench) -> None:
    theme, catalog = bench.theme, Tables(bench.theme)
    label = t(
        "CSV files and workbooks, to be queried cell by cell",
        "Fichiers CSV et classeurs, à interroger cellule par cellule",
    )
    batch = st.session_state.setdefault("upload_batch", 0)
    if files := st.file_uploader(label, accept_multiple_files=True, key=f"tables_{batch}"):
        for file in files:
            theme.add_file(f"tables/{PurePath(file.name).name}", file.getvalue())
        st.session_state["upload_batch"] += 1
        st.rerun()
    for problem in catalog.problems():
        st.warning(escape(problem), icon=":material/warning:")
    if not (stored := list(theme.files("tables"))):
        advice = t(
            "Add a price list, and a price needs no model call.",
            "Ajoutez un tarif : un prix se lira sans appel au modèle.",
        )
        empty_state("table", t("No tables yet", "Aucun tableau pour l'instant"), advice)
        return
    for one in catalog.all():
        with st.expander(f"**{escape(one.name)}** · {counted(len(one.rows), 'row(s)', 'ligne(s)')}", len(stored) == 1):
            table(one.rows[:MOST_LISTED])
    with row(vertical_alignment="bottom"):
        name = st.selectbox(t("File", "Fichier"), stored, key="table_file", width=360)
        if confirmed(
            t("Remove", "Retirer"), t("The file leaves the theme.", "Le fichier quitte le thème."), key="remove"
        ):
            theme.remove(f"tables/{name}")
            announce(t("Table removed.", "Tableau retiré."))


purpose = t("What the assistant answers from.", "Ce sur quoi l'assistant fonde ses réponses.")
with open_page("documents", purpose) as bench:
    views = {
        "files": t("Files", "Fichiers"),
        "search": t("Try a search", "Essayer une recherche"),
        "tables": t("Tables", "Tableaux"),
    }
    {"files": documents, "search": search, "tables": tables}[sections(views)](bench)
