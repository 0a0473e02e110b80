PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE staging (epoch TEXT NOT NULL) STRICT;
INSERT INTO staging VALUES('3147ad105419');
CREATE TABLE imports (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    second INTEGER NOT NULL,
    -- The length of its pack. Anything beyond was never committed.
    bytes INTEGER NOT NULL,
    -- JSON: the tally, and where to go on.
    state TEXT NOT NULL
) STRICT;
INSERT INTO imports VALUES('igic0drobvc','/home/robin/old.mbox',1798940366,134,'{"tally":{"messages":1,"events":0,"tasks":0,"contacts":0,"duplicates":0,"deleted":0,"unreadable":0,"ignored":0},"is_complete":true,"plan":"9ceoep0vpk2h0v17egcrqlu7bdp8h0nbu3fm6mr3mm2fmnkn9fq0","entry":1,"offset":0,"problems":[]}');
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- 0 message, 1 event, 2 task, 3 contact.
    kind INTEGER NOT NULL,
    second INTEGER NOT NULL,
    -- Hashes. The body's is taken only once a second item has the same head.
    head BLOB NOT NULL,
    body BLOB,
    pack TEXT NOT NULL,
    start INTEGER NOT NULL,
    size INTEGER NOT NULL,
    header_size INTEGER NOT NULL
) STRICT;
INSERT INTO items VALUES(1,0,1609752600,X'e2044292c3a6269275686d7163dbb5f1',NULL,'igic0drobvc',0,134,115);
CREATE TABLE copies (
    item INTEGER NOT NULL,
    import TEXT NOT NULL,
    folder TEXT NOT NULL,
    -- JSON.
    marks TEXT NOT NULL,
    PRIMARY KEY (item, import, folder)
) STRICT, WITHOUT ROWID;
INSERT INTO copies VALUES(1,'igic0drobvc','old','["read"]');
CREATE TABLE folders (
    name TEXT NOT NULL,
    import TEXT NOT NULL,
    PRIMARY KEY (name, import)
) STRICT, WITHOUT ROWID;
INSERT INTO folders VALUES('old','igic0drobvc');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('items',1);
CREATE INDEX items_by_time ON items (kind, second);
CREATE INDEX items_by_hash ON items (head, body);
COMMIT;
PRAGMA user_version = 1;
