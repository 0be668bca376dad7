import json
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from waiting import eventually

from aiguillage.cli.ingest import command
from aiguillage.documents import file_reading, freshness, index, indexer
from aiguillage.documents.base import KnowledgeBase, knowledge_base
from aiguillage.errors import DocumentError, StorageError
from aiguillage.system.files import signature_of
from aiguillage.theme import load_theme

NOTES = {f"documents/note{number:02}.txt": f"Le casier {number} contient des vis." for number in range(40)}


@pytest.fixture
def make_base(make_theme):
    def make(files, embedder="none"):
        return knowledge_base(load_theme(make_theme({**files, "theme.yaml": f"retrieval: {{embedder: {embedder}}}"})))

    return make


@pytest.fixture
def server(monkeypatch):
    """A web site, and an Ollama that has every embedding model but `absent`."""
    state = SimpleNamespace(pages={}, asked=[], embedded=[], gate=threading.Event())
    state.gate.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            page = {"/api/version": '{"version": "0.24.0"}', **state.pages}.get(self.path)
            self.reply(200 if page else 404, (page or "").encode("cp1252"), "text/html; charset=windows-1252")

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.gate.wait()
            state.embedded += [(body["model"], text) for text in body["input"]]
            rows = [[text.count(letter) + 0.1 for letter in body["model"]] for text in body["input"]]
            self.reply(404 if body["model"] == "absent" else 200, json.dumps({"embeddings": rows}).encode(), "")

        def reply(self, status, content, kind):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("OLLAMA_HOST", state.url)
        yield state
        state.gate.set()
        http.shutdown()


def sources(knowledge, query):
    return [passage.source for passage in knowledge.search(query)]


def states(knowledge):
    return {file.state for file in knowledge.files()}


def test_only_what_changed_is_read_and_a_bad_file_stops_nothing(make_base, monkeypatch):
    knowledge = make_base({**NOTES, "documents/bad.pdf": b"not a PDF"})
    first = knowledge.ingest()
    assert (len(first.added), list(first.problems)) == (40, ["bad.pdf"])
    read, real = [], file_reading.read_document
    monkeypatch.setattr(file_reading, "read_document", lambda name, *rest: read.append(name) or real(name, *rest))
    os.utime(knowledge.path("note00.txt"), (1_700_000_000, 1_700_000_000))
    knowledge.path("note01.txt").write_text("Il est vide.")
    knowledge.path("note02.txt").unlink()
    second = knowledge.ingest()
    assert (read, second.updated, second.removed) == (["note01.txt"], ["note01.txt"], ["note02.txt"])
    assert (second.unchanged, second.problems) == (38, first.problems)
    assert knowledge.passages("note00.txt")[0].date.startswith("2023-11")


@pytest.mark.parametrize("few_files", [1000, 5], ids=["small theme", "large theme"])
def test_a_question_notices_new_changed_and_deleted_files(make_base, monkeypatch, few_files):
    monkeypatch.setattr(freshness, "FEW_FILES", few_files)
    monkeypatch.setattr(freshness, "_SECONDS_BETWEEN_SCANS_PER_FILE", 1000)
    knowledge = make_base(NOTES)
    assert sources(knowledge, "girafe") == []
    path = knowledge.add_file("zoo/a.txt", b"La girafe dort.")
    assert sources(knowledge, "girafe") == ["zoo/a.txt"]
    path.write_text("Le lion dort bien.")
    assert (sources(knowledge, "girafe"), sources(knowledge, "lion")) == ([], ["zoo/a.txt"])
    knowledge.remove("zoo/a.txt")
    assert (sources(knowledge, "lion"), path.exists()) == ([], False)


def test_changing_the_embedder_embeds_everything_again(make_base, server):
    assert make_base(NOTES, "aeiou").ingest().embedded == 40
    assert make_base({}, "aeiou").ingest().embedded == 0
    server.embedded.clear()
    knowledge = make_base({}, "lmnrs")
    assert sources(knowledge, "casier 7")[0] == "note07.txt"
    assert {model for model, _ in server.embedded} == {"lmnrs"}
    assert {text for _, text in server.embedded} >= set(NOTES.values())


def test_keywords_work_when_the_embedder_cannot_be_had(make_base, server):
    knowledge = make_base(NOTES, "absent")
    assert "ollama pull absent" in knowledge.ingest().embedder_problem
    assert knowledge.retrieve("Que contient le casier 7 ?")[0].source == "note07.txt"
    assert states(knowledge) == {"keywords_only"}


def test_a_question_does_not_wait_for_a_large_theme_to_be_embedded(make_base, server, monkeypatch):
    monkeypatch.setattr(indexer, "EMBED_AT_ONCE", 10)
    knowledge = make_base(NOTES, "aeiou")
    server.gate.clear()
    assert sources(knowledge, "casier 7")[0] == "note07.txt"
    assert states(knowledge) == {"keywords_only"}
    server.gate.set()
    knowledge.ingest()
    assert states(knowledge) == {"ready"}


STALLED_INGEST = """
import sys
from aiguillage.documents import base, ingestion
from aiguillage.theme import load_theme
ingestion._SAVE_EVERY_SECONDS = -1
def stall(step):
    if (step.stage, step.done) == (sys.argv[2], 16):
        print(flush=True)
        sys.stdin.read()
base.knowledge_base(load_theme(sys.argv[1])).ingest(stall)
"""


@pytest.mark.parametrize(("stage", "unread"), [("reading", 24), ("embedding", 0)])
def test_questions_go_on_during_an_ingest_which_resumes_once_killed(make_base, server, monkeypatch, stage, unread):
    monkeypatch.setattr(indexer, "PATIENCE_SECONDS", 0.01)
    knowledge = make_base(NOTES, "aeiou")
    arguments = [sys.executable, "-c", STALLED_INGEST, knowledge.theme.folder, stage]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline()
            assert sources(knowledge, "casier 7")[0] == "note07.txt"
        finally:
            child.kill()
    ready = sum(file.state == "ready" for file in knowledge.files())
    report = knowledge.ingest()
    assert (ready, len(report.added), report.embedded, report.passages) == (16, unread, 24, 40)


def test_many_users_of_one_new_index(make_base, server, monkeypatch):
    monkeypatch.setattr(indexer, "PATIENCE_SECONDS", 60)
    theme = make_base(NOTES, "aeiou").theme
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda number: sources(KnowledgeBase(theme), f"casier {number}")[0], range(6)))
    assert found == [f"note{number:02}.txt" for number in range(6)]
    assert KnowledgeBase(theme).ingest().passages == 40


def test_a_newer_index_is_refused_untouched_and_a_damaged_one_is_rebuilt(make_base):
    knowledge = make_base(NOTES)
    knowledge.ingest()
    path = knowledge.searcher.indexer.path
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {index.FORMAT + 1}")
    before = path.read_bytes()
    for use in (knowledge.ingest, knowledge.rebuild, lambda: knowledge.search("vis")):
        with pytest.raises(StorageError, match="Upgrade"):
            use()
    assert path.read_bytes() == before
    path.write_bytes(b"garbage" * 1000)
    with pytest.raises(StorageError, match="--rebuild"):
        knowledge.search("vis")
    assert knowledge.rebuild().passages == 40


def test_an_index_of_format_1_still_opens(make_base):
    knowledge = make_base({"documents/a.txt": "Le code du portail est 4812."})
    knowledge.theme.state_dir.mkdir(parents=True)
    with closing(sqlite3.connect(knowledge.searcher.indexer.path)) as connection:
        connection.executescript(Path(__file__).with_name("index_format_1.sql").read_text(encoding="utf-8"))
    report = knowledge.ingest()
    assert (report.added, report.updated, sources(knowledge, "portail")) == ([], [], ["a.txt"])
    assert knowledge.files()[0].title == "a"


@pytest.mark.parametrize("found_format", [1, 2])
def test_an_index_of_the_old_readers_answers_while_it_is_refreshed(make_base, monkeypatch, found_format):
    knowledge = make_base({"documents/a.html": "<p>Le code du portail est 48<sup>12</sup>."})
    own = knowledge.searcher.indexer
    knowledge.theme.state_dir.mkdir(parents=True)
    script = Path(__file__).with_name("index_format_1.sql").read_text(encoding="utf-8").replace("a.txt", "a.html")
    with closing(sqlite3.connect(own.path)) as connection:
        connection.executescript(script.replace("28:0:0", signature_of(knowledge.path("a.html"))))
        if found_format == 2:
            connection.executescript(f"{index._FACTS}; {index._FACTS_BY_FAMILY}; PRAGMA user_version = 2")
    gate, real = threading.Event(), file_reading.read_document
    monkeypatch.setattr(file_reading, "read_document", lambda *arguments: gate.wait() and real(*arguments))
    monkeypatch.setattr(indexer, "PATIENCE_SECONDS", 0.01)
    try:
        assert knowledge.search("portail")[0].text == "Le code du portail est 4812."
    finally:
        gate.set()
    eventually(lambda: not own.backlog.is_running)
    assert knowledge.search("portail")[0].text == "Le code du portail est 48^12."


def test_an_index_of_format_4_reads_its_files_again(make_base):
    knowledge = make_base({"documents/a.EML": "Subject: Portail\n\nLe code est 4812.", "documents/b.txt": "Un lieu."})
    knowledge.ingest()
    with closing(sqlite3.connect(knowledge.searcher.indexer.path)) as connection:
        connection.executescript("UPDATE passages SET text = replace(text, 'e', 'x'); PRAGMA user_version = 4")
    assert knowledge.ingest().updated == ["a.EML", "b.txt"]
    assert knowledge.search("portail")[0].text == "Le code est 4812."


def test_an_index_with_one_set_of_vectors_keeps_them_and_reads_no_file_again(make_base):
    knowledge = make_base(NOTES, "aeiou")
    knowledge.ingest()
    with closing(sqlite3.connect(knowledge.searcher.indexer.path)) as connection:
        dropped = "DROP TABLE second_passage_vectors; DROP TABLE second_sentence_vectors"
        connection.executescript(f"{dropped}; PRAGMA user_version = 3")
    report = knowledge.ingest()
    assert (report.updated, report.embedded, report.passages) == ([], 0, 40)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(make_base, monkeypatch):
    knowledge = make_base(NOTES)
    knowledge.ingest()
    knowledge.add_file("long.txt", b"Encore une phrase. " * 9000)
    prepare = index._prepare
    with monkeypatch.context() as patch:
        patch.setattr(index, "_prepare", lambda sql, path: prepare(sql, path) or sql.execute("PRAGMA max_page_count=1"))
        with pytest.raises(StorageError, match=r"disk is full.*Free some disk space"):
            knowledge.ingest()
    report = knowledge.ingest()
    assert (report.added, report.unchanged) == (["long.txt"], 40)


def test_a_home_that_cannot_be_written_is_a_clear_error(make_base, home):
    knowledge = make_base(NOTES)
    home.mkdir(exist_ok=True)
    (home / "state").write_text("a file where the folder should be")
    with pytest.raises(StorageError, match="AIGUILLAGE_HOME"):
        knowledge.search("vis")


def test_a_crawl_keeps_to_its_depth_its_site_and_robots_txt(make_base, server, closed_port):
    links = ["/été#haut", "/prive", "/perdu", "logo.png", f"http://127.0.0.1:{closed_port}/", "mailto:a@b.example"]
    server.pages = {
        "/": "<p>Bienvenue.</p>" + "".join(f'<a href="{link}">lien</a>' for link in links),
        "/%C3%A9t%C3%A9": '<p>La piscine coûte 4 €. <a href="/loin">suite</a></p>',
        "/robots.txt": "User-agent: *\nDisallow: /prive",
    }
    knowledge = make_base({})
    added = knowledge.add_site(server.url, depth=1)
    assert server.asked == ["/", "/robots.txt", "/%C3%A9t%C3%A9", "/perdu"]
    assert list(added.problems) == [f"{server.url}/perdu"]
    best = knowledge.search("piscine")[0]
    assert (best.url, best.text) == (f"{server.url}/été", "La piscine coûte 4 €. suite")
    assert "limit of 1 pages" in knowledge.add_site(server.url, depth=1, max_pages=1).problems[server.url]
    with pytest.raises(DocumentError, match="limit"):
        knowledge.add_site(server.url, depth=99)


def test_the_command_copies_files_folders_and_pages_and_names_what_it_cannot(make_base, make_theme, server):
    knowledge, server.pages = make_base({}), {"/": "<p>Bienvenue.</p>"}
    desk = make_theme({"a.txt": "Un mot.", "notes/sub/b.md": "Deux mots.", "notes/c.exe": b"MZ"}, name="desk")
    os.utime(desk / "a.txt", (1_700_000_000, 1_700_000_000))
    additions = [str(desk / name) for name in ("a.txt", "notes", "missing.pdf")]
    result = CliRunner().invoke(command, [str(knowledge.theme.folder), *additions, server.url])
    assert result.exit_code == 1
    for said in ("3 added", "notes/c.exe: '.exe' is an unsupported", "missing.pdf: There is no such file"):
        assert said in result.stdout
    assert [file.source for file in knowledge.files()][:2] == ["a.txt", "notes/sub/b.md"]
    assert knowledge.files()[0].date.startswith("2023-11")
    again = CliRunner().invoke(command, [str(knowledge.theme.folder), additions[0]])
    assert (again.exit_code, "3 unchanged" in again.stdout) == (0, True)
