"""The index of one theme: a SQLite file of passages, their stemmed terms (FTS5) and their vectors."""

import hashlib
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from filelock import FileLock

from aiguillage.documents.chunking import HEADING_SEPARATOR, Chunk, Span
from aiguillage.documents.facts import Facts, read_facts
from aiguillage.errors import StorageError, refuse_newer
from aiguillage.language.terms import terms_of
from aiguillage.language.text import Language, detect_language
from aiguillage.messages import from_saved, msg, to_saved
from aiguillage.system.files import ensure_dir, storing
from aiguillage.system.private_home import keep_private

FORMAT = 5
_FACTS = """CREATE TABLE facts (
    source TEXT PRIMARY KEY REFERENCES files ON DELETE CASCADE,
    family TEXT, title TEXT, issued TEXT, valid_from TEXT, valid_until TEXT, subject TEXT, marks TEXT
)"""
_FACTS_BY_FAMILY = "CREATE INDEX facts_by_family ON facts (family)"
_SINCE_FORMAT_3 = (
    "ALTER TABLE files ADD parent TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE files ADD pending TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE passages ADD ocr INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX files_by_parent ON files (parent)",
    "CREATE INDEX files_pending ON files (source) WHERE pending != ''",
)
_SINCE_FORMAT_4 = tuple(
    f"CREATE TABLE second_{kind} (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, {column} BLOB)"
    for kind, column in (("passage_vectors", "vector"), ("sentence_vectors", "vectors"))
)
_OF_SOURCES = "SELECT id FROM passages WHERE source IN (SELECT value FROM json_each(:sources))"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (source TEXT PRIMARY KEY, signature TEXT, digest TEXT, date TEXT, url TEXT, problem TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    language TEXT, heading TEXT, page INTEGER, procedure TEXT, text TEXT, spans TEXT
);
CREATE INDEX passages_by_source ON passages (source);
CREATE VIRTUAL TABLE terms USING fts5 (heading, body, tokenize = ascii);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, row);
CREATE TABLE passage_vectors (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, vector BLOB);
CREATE TABLE sentence_vectors (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, vectors BLOB);
{_FACTS};
{_FACTS_BY_FAMILY};
{";".join(_SINCE_FORMAT_3 + _SINCE_FORMAT_4)};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class IndexDamaged(StorageError):
    """The file is no longer a database. It holds nothing that cannot be made again."""


@dataclass(frozen=True)
class FileRecord:
    source: str
    signature: str
    """Size and times: while they stay the same, the file is not opened."""
    digest: str = ""
    date: str = ""
    url: str = ""
    problem: str = ""
    parent: str = ""
    """Of an attachment: the file that holds it, whose signature and digest it shares."""
    pending: Literal["", "ocr", "old_reader"] = ""
    """Why it is to be read again, in the background."""


@dataclass(frozen=True)
class StoredPassage:
    id: int
    file: FileRecord
    language: Language
    chunk: Chunk
    heading_terms: list[str]
    sentence_terms: list[list[str]]


@contextmanager
def open_index(path: Path) -> Iterator["Index"]:
    """A connection of its own for each use, so that threads and processes share nothing but the file."""
    ensure_dir(path.parent)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            keep_private(path)
            _prepare(connection, path)
            yield Index(connection)
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.OperationalError as error:
        cure = msg("Free some disk space or make the folder writable (AIGUILLAGE_HOME chooses it), then try again.")
        raise StorageError("Cannot use the index {path}: {error}. {cure}", path=path, error=error, cure=cure) from error
    except sqlite3.DatabaseError as error:
        raise IndexDamaged(
            "The index {path} is damaged ({error}). Run `aiguillage ingest THEME --rebuild`.", path=path, error=error
        ) from error


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return connection.execute("PRAGMA user_version").fetchone()[0]

    found = version()
    refuse_newer(f"The index {path}", found, FORMAT)
    if found < FORMAT:
        with storing(path), FileLock(path.with_suffix(".create.lock")):
            if not version():
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(_SCHEMA)
            elif version() < FORMAT:
                _upgrade(Index(connection), version())
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = NORMAL")


def _upgrade(index: "Index", found: int) -> None:
    """No file is read now: each keeps its passages until the backlog has read it with today's readers."""
    with index.writing():
        for statement in (_SINCE_FORMAT_3 if found < 3 else ()) + (_SINCE_FORMAT_4 if found < 4 else ()):
            index.sql.execute(statement)
        if found == 1:
            index.sql.execute(_FACTS)
            index.sql.execute(_FACTS_BY_FAMILY)
        for (source,) in index.sql.execute("SELECT source FROM files").fetchall():
            passages = index.passages(index.passage_ids(source))
            index.store_facts(source, [passage.chunk for passage in passages])
            title = index.facts(source).title
            index.sql.executemany(
                "UPDATE terms SET heading = ? WHERE rowid = ?",
                [(_place_terms(source, title, one.chunk, one.language), one.id) for one in passages],
            )
        index.sql.execute("UPDATE files SET pending = 'old_reader' WHERE pending = '' AND parent = ''")
        index.sql.execute(f"PRAGMA user_version = {FORMAT}")


def _record(row: Sequence[Any]) -> FileRecord:
    record = FileRecord(*row)
    return replace(record, problem=from_saved(record.problem)) if record.problem else record


def _place_terms(source: str, title: str, chunk: Chunk, language: Language) -> str:
    """Gives the terms of a passage's folders, file name, title and headings. A short number in a name says nothing."""
    path = terms_of(source.removesuffix(PurePosixPath(source).suffix), language)
    named = [term for term in path if len(term) > 2 or not term.isdigit()]
    headed = terms_of(chunk.heading, language)
    titled = [term for term in terms_of(title, language) if term not in headed and term not in path]
    return " ".join(dict.fromkeys(named + titled + headed))


def _any_of(terms: Iterable[str]) -> str:
    return " OR ".join(f'"{term}"' for term in terms)


def _family(subject: str) -> str:
    return " ".join(subject.split()[:2])


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. A new revision tells every process that what it cached is out of date."""
        self.sql.execute("BEGIN IMMEDIATE")
        with self.sql:
            yield
            self.set("revision", uuid.uuid4().hex)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One unchanging view, whatever is written meanwhile."""
        self.sql.execute("BEGIN")
        with self.sql:
            yield

    def get(self, name: str) -> str:
        row = self.sql.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row[0] if row else ""

    def set(self, name: str, value: str) -> None:
        self.sql.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def signatures(self) -> dict[str, str]:
        return dict(self.sql.execute("SELECT source, signature FROM files WHERE parent = ''"))

    def digest(self) -> str:
        """Of what the files hold, whenever and wherever they were saved."""
        rows = self.sql.execute("SELECT source, digest, pending FROM files ORDER BY source").fetchall()
        return hashlib.sha256(ascii(rows).encode()).hexdigest()

    def pending(self) -> list[FileRecord]:
        """The quickest to read first."""
        rows = self.sql.execute("SELECT * FROM files INDEXED BY files_pending WHERE pending != '' AND parent = ''")
        return sorted((_record(row) for row in rows), key=lambda record: record.pending == "ocr")

    def file(self, source: str) -> FileRecord | None:
        row = self.sql.execute("SELECT * FROM files WHERE source = ?", (source,)).fetchone()
        return _record(row) if row else None

    def files(self) -> list[tuple[FileRecord, int, int]]:
        """Each file, how many passages it has, and how many of those are embedded."""
        rows = self.sql.execute(
            """SELECT files.*, count(passages.id), count(passage_vectors.passage) FROM files
            LEFT JOIN passages USING (source) LEFT JOIN passage_vectors ON passage = passages.id
            GROUP BY files.source ORDER BY files.source"""
        )
        return [(_record(record), passages, embedded) for *record, passages, embedded in rows]

    def problems(self) -> dict[str, str]:
        rows = self.sql.execute("SELECT source, problem FROM files WHERE problem != '' ORDER BY source")
        return {source: from_saved(problem) for source, problem in rows}

    def store(self, file: FileRecord, chunks: Sequence[Chunk]) -> None:
        self.delete(file.source)
        saved = replace(file, problem=to_saved(file.problem))
        self.sql.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(saved))
        self.store_facts(file.source, chunks)
        # A table's cells hardly tell a language; its heading may.
        usual = detect_language(" ".join(f"{each.heading} {each.text}" for each in chunks[:: 1 + len(chunks) // 5]))
        title = self.facts(file.source).title
        for chunk in chunks:
            language = detect_language(chunk.text[:400], usual)
            row = (file.source, language, chunk.heading, chunk.page, chunk.procedure, chunk.text)
            added = self.sql.execute(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(chunk.spans), chunk.ocr)
            )
            heading = _place_terms(file.source, title, chunk, language)
            body = "\n".join(" ".join(terms_of(sentence, language)) for sentence in chunk.sentences)
            self.sql.execute(
                "INSERT INTO terms (rowid, heading, body) VALUES (?, ?, ?)", (added.lastrowid, heading, body)
            )

    def store_facts(self, source: str, chunks: Sequence[Chunk]) -> None:
        if chunks:
            facts = read_facts(source, chunks)
            row = (source, _family(facts.subject), *astuple(facts)[:-1], json.dumps(facts.marks))
            self.sql.execute("REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def facts(self, source: str) -> Facts:
        row = self.sql.execute("SELECT * FROM facts WHERE source = ?", (source,)).fetchone()
        return Facts(*row[2:-1], marks=tuple(json.loads(row[-1]))) if row else Facts()  # type: ignore[misc]

    def titled_like(self, subject: str, most: int) -> list[str]:
        """The documents whose title opens on the same words, those with the very same title first."""
        query = "SELECT source FROM facts WHERE family = ? ORDER BY subject != ? LIMIT ?"
        return [row[0] for row in self.sql.execute(query, (_family(subject), subject, most))]

    def sharing_a_title(self) -> list[str]:
        shared = "SELECT family FROM facts GROUP BY family HAVING count(*) > 1"
        return [row[0] for row in self.sql.execute(f"SELECT source FROM facts WHERE family IN ({shared})")]

    def titles(self) -> dict[str, str]:
        return dict(self.sql.execute("SELECT source, title FROM facts"))

    def recognised(self) -> frozenset[str]:
        """Gives the documents of which OCR read a part."""
        return frozenset(row[0] for row in self.sql.execute("SELECT DISTINCT source FROM passages WHERE ocr"))

    def dates(self) -> dict[str, str]:
        """Gives the day, month or year of each document that has one."""
        query = "SELECT source, iif(issued = '', valid_from, issued) AS day FROM facts WHERE day != ''"
        return dict(self.sql.execute(query))

    def opening(self, source: str, characters: int) -> str:
        rows = self.sql.execute("SELECT heading, text FROM passages WHERE source = ? ORDER BY id LIMIT 8", (source,))
        lines = (line for heading, text in rows for line in (*heading.split(HEADING_SEPARATOR), text) if line)
        return "\n".join(dict.fromkeys(lines))[:characters]

    def openings(self, characters: int) -> dict[str, str]:
        first = "SELECT min(id) FROM passages GROUP BY source"
        query = f"SELECT source, heading || char(10) || substr(text, 1, ?) FROM passages WHERE id IN ({first})"
        return dict(self.sql.execute(query, (characters,)))

    def text(self, source: str) -> str:
        rows = self.sql.execute("SELECT heading || ' ' || text FROM passages WHERE source = ? ORDER BY id", (source,))
        return "\n".join(row[0] for row in rows)

    def touch(self, file: FileRecord) -> None:
        """Record what is new of a file whose passages are the same."""
        self.sql.execute(
            "UPDATE files SET signature = ?, date = ?, url = ?, digest = ?, problem = ?, pending = ? WHERE source = ?",
            (file.signature, file.date, file.url, file.digest, to_saved(file.problem), file.pending, file.source),
        )

    def delete(self, source: str) -> None:
        for (attached,) in self.sql.execute("SELECT source FROM files WHERE parent = ?", (source,)).fetchall():
            self.delete(attached)
        self.sql.executemany("DELETE FROM terms WHERE rowid = ?", [(number,) for number in self.passage_ids(source)])
        self.sql.execute("DELETE FROM files WHERE source = ?", (source,))

    def clear(self) -> None:
        for table in ("terms", "files", "settings"):
            self.sql.execute(f"DELETE FROM {table}")

    def passage_count(self) -> int:
        return self.sql.execute("SELECT count(*) FROM passages").fetchone()[0]

    def passage_ids(self, source: str) -> list[int]:
        return [row[0] for row in self.sql.execute("SELECT id FROM passages WHERE source = ? ORDER BY id", (source,))]

    def chunks(self, source: str) -> list[Chunk]:
        return [passage.chunk for passage in self.passages(self.passage_ids(source))]

    def passages(self, ids: Iterable[int]) -> list[StoredPassage]:
        """In the order asked, less those that no longer exist."""
        rows = self.sql.execute(
            """SELECT passages.id, language, passages.heading, page, procedure, text, spans, ocr,
                terms.heading, terms.body, files.*
            FROM json_each(?) AS asked CROSS JOIN passages ON passages.id = asked.value
            CROSS JOIN terms ON terms.rowid = passages.id CROSS JOIN files USING (source) ORDER BY asked.key""",
            (json.dumps(list(ids)),),
        )
        return [
            StoredPassage(
                number,
                FileRecord(*file),
                language,
                Chunk(heading, page, procedure, text, [Span(*span) for span in json.loads(spans)], bool(ocr)),
                heading_terms.split(),
                [line.split() for line in body.split("\n")],
            )
            for number, language, heading, page, procedure, text, spans, ocr, heading_terms, body, *file in rows
        ]

    def match(self, terms: Iterable[str], most: int, among: Sequence[str] | None = None) -> list[int]:
        """The passages that hold any of these terms, best BM25 score first, in the documents of `among` if given."""
        expression = _any_of(terms)
        limited = "" if among is None else f"AND +rowid IN ({_OF_SOURCES})"
        query = f"SELECT rowid FROM terms WHERE terms MATCH :terms {limited} ORDER BY bm25(terms) LIMIT :most"
        given = {"terms": expression, "most": most, "sources": json.dumps(among)}
        return [row[0] for row in self.sql.execute(query, given)] if expression else []

    def passages_of(self, sources: Sequence[str]) -> list[int]:
        return [row[0] for row in self.sql.execute(f"{_OF_SOURCES} ORDER BY id", {"sources": json.dumps(sources)})]

    def holding(self, terms: Iterable[str]) -> dict[str, int]:
        """Gives each document that holds any of these terms, with the first of its passages that does."""
        found = "SELECT rowid FROM terms WHERE terms MATCH ?"
        query = f"SELECT source, min(id) FROM passages WHERE id IN ({found}) GROUP BY source"
        return dict(self.sql.execute(query, (_any_of(terms),)))

    def until_distinct(self, ids: Sequence[int], most: int) -> list[int]:
        """Gives the first of these passages, as far as it takes to have `most` different texts."""
        query = "SELECT value, text FROM json_each(?) CROSS JOIN passages ON passages.id = value ORDER BY key"
        kept, texts = [], set()
        for number, text in self.sql.execute(query, (json.dumps(ids),)).fetchall():
            texts.add(text)
            if len(texts) > most:
                break
            kept.append(number)
        return kept

    def frequency(self, term: str) -> int:
        """How many passages hold a term."""
        row = self.sql.execute("SELECT doc FROM vocabulary WHERE term = ?", (term,)).fetchone()
        return row[0] if row else 0

    def terms_starting(self, prefix: str) -> dict[str, int]:
        query = "SELECT term, doc FROM vocabulary WHERE term >= ? AND term < ?"
        return dict(self.sql.execute(query, (prefix, prefix + "\uffff")))
