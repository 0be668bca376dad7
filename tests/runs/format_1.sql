-- A run store of format 1, as it was written. Never edit it: later formats must still open it.
PRAGMA journal_mode=WAL;
PRAGMA user_version=1;
BEGIN TRANSACTION;
CREATE TABLE conversations (
    theme TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    updated REAL NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (theme, id)
) WITHOUT ROWID;
INSERT INTO "conversations" VALUES('general','first','37 * 41',1.79818403121974420546e+09,1);
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1,'{"at":1798184031.2197442,"type":"asked","run_id":"7e10ce909bcf4f0abe4a66ffa165b9e0","question":"37 * 41","theme":"general","conversation":"first","language":"en","strategy":"routed","model":null,"live":true}');
INSERT INTO "events" VALUES(2,1,'{"at":1798184032.1045535,"type":"routed","route":{"kind":"direct","plan":"calcul","reason":"the whole question reads as 37 × 41","stage":"spoken","score":1.0,"runner_up":null,"scores":{},"slots":{"expression":"37 * 41","shown":"37 × 41"},"query":null,"retrieve_first":false},"seconds":0.8670116780003809}');
INSERT INTO "events" VALUES(3,1,'{"at":1798184032.126066,"type":"tool_started","call_id":"d0b8254f5861","tool":"calcul_tool","arguments":{"expression":"37 * 41"},"acts":false}');
INSERT INTO "events" VALUES(4,1,'{"at":1798184032.1283445,"type":"tool_finished","call_id":"d0b8254f5861","tool":"calcul_tool","arguments":{"expression":"37 * 41"},"result":{"value":1517},"error":null,"seconds":0.00026659499962988775}');
INSERT INTO "events" VALUES(5,1,'{"at":1798184032.1444616,"type":"finished","stop":"answered","answer":"37 × 41 = 1,517","value":1517,"data":null,"displays":[],"sources":[],"unverified":[],"from_model_knowledge":false}');
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    run_id TEXT NOT NULL,
    sent REAL,
    UNIQUE (run_id, kind)
);
INSERT INTO "outbox" VALUES(1,'run','7e10ce909bcf4f0abe4a66ffa165b9e0',NULL);
INSERT INTO "outbox" VALUES(2,'rating','7e10ce909bcf4f0abe4a66ffa165b9e0',NULL);
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    theme TEXT NOT NULL,
    conversation TEXT NOT NULL,
    live INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    process INTEGER NOT NULL,
    cancel INTEGER NOT NULL DEFAULT 0,
    track TEXT,
    plan TEXT,
    stop TEXT,
    rating INTEGER,
    model_calls INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    model_seconds REAL NOT NULL DEFAULT 0,
    wall_seconds REAL NOT NULL DEFAULT 0,
    measured_joules REAL NOT NULL DEFAULT 0,
    estimated_joules REAL NOT NULL DEFAULT 0,
    shape INTEGER NOT NULL
);
INSERT INTO "runs" VALUES(1,'7e10ce909bcf4f0abe4a66ffa165b9e0','general','first',1,'routed',1.79818403121974420546e+09,1.79818403214446163179e+09,18757,0,'direct','calcul','answered',1,0,0,0.0,9.24717426300048828125e-01,0.0,0.0,24610209586802809);
CREATE TABLE texts (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    searchable TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL DEFAULT '',
    correction TEXT NOT NULL DEFAULT ''
);
INSERT INTO "texts" VALUES(1,'37 * 41 37 × 41 = 1,517','37 * 41','37 × 41 = 1,517','');
CREATE TABLE tool_calls (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    theme TEXT NOT NULL,
    tool TEXT NOT NULL,
    at REAL NOT NULL,
    seconds REAL NOT NULL,
    error TEXT
);
INSERT INTO "tool_calls" VALUES(1,'general','calcul_tool',1.79818403212834453585e+09,2.66594999629887752234e-04,NULL);
CREATE INDEX runs_by_theme ON runs (theme);
CREATE INDEX runs_by_conversation ON runs (theme, conversation);
CREATE INDEX runs_under_way ON runs (process) WHERE stop IS NULL;
CREATE INDEX events_by_run ON events (run);
CREATE INDEX tool_calls_by_run ON tool_calls (run);
CREATE INDEX conversations_by_date ON conversations (theme, updated);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('outbox',2);
COMMIT;
