-- An index as format 1 writes it. Never edit it: a later format has to open this one.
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
PRAGMA user_version = 1;
INSERT INTO files VALUES ('a.txt', '28:0:0', 'e0b617d020a958cdd2bc6b1a2d8eafd56358a0f275c1c20f45ca24369792d4d2', '2026-01-01', '', '');
INSERT INTO passages VALUES (1, 'a.txt', 'fr', '', NULL, '', 'Le code du portail est 4812.', '[[0, 28, null]]');
INSERT INTO terms (rowid, heading, body) VALUES (1, '', 'cod portail 4812');
