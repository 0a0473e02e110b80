PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE events (
    number INTEGER PRIMARY KEY, account TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL,
    item TEXT NOT NULL, time INTEGER NOT NULL, sender TEXT, title TEXT,
    is_acknowledged INTEGER NOT NULL
);
INSERT INTO events VALUES(1,'5ad60tgekt','mail','new','mqmkldo0nc9',1798940367664,'Cy <cy@example.org>','News',0);
CREATE TABLE counter (last INTEGER NOT NULL);
INSERT INTO counter VALUES(1);
CREATE TABLE cursors (
    account TEXT NOT NULL, source TEXT NOT NULL, cursor TEXT NOT NULL, PRIMARY KEY (account, source)
);
INSERT INTO cursors VALUES('5ad60tgekt','mail','{"place":"neajpgs58e","began":"2027-01-03T01:39:27.023238721Z","looked":"2027-01-03T01:39:27.661379744Z","state":{"ltan1td1g45n":{"token":"1fa558d6500c14194d309abc","unread":{}}}}');
CREATE TABLE seen (
    number INTEGER PRIMARY KEY, account TEXT NOT NULL, key TEXT NOT NULL, UNIQUE (account, key)
);
INSERT INTO seen VALUES(1,'5ad60tgekt','3at5o9dncfp7gs7mdjfm5gtn');
INSERT INTO seen VALUES(2,'5ad60tgekt','ja8vj7kttgpkpk7adciqnddm');
CREATE TABLE sinks (
    account TEXT NOT NULL, sink TEXT NOT NULL, identity TEXT NOT NULL, told INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0, cause TEXT, PRIMARY KEY (account, sink)
);
CREATE TABLE dispatches (account TEXT NOT NULL, sink TEXT NOT NULL, time INTEGER NOT NULL);
CREATE INDEX events_by_account ON events (account, time);
COMMIT;
PRAGMA user_version = 1;
