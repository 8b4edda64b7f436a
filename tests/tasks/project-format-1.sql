PRAGMA application_id = 2003332964;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE labels (
        sentence INTEGER NOT NULL REFERENCES sentences, annotator TEXT NOT NULL,
        version INTEGER NOT NULL, status TEXT NOT NULL, line TEXT, note TEXT NOT NULL,
        PRIMARY KEY (sentence, annotator));
INSERT INTO "labels" VALUES(1,'ana',1,'done','{"text": "old owls hunt mice", "start": 0, "end": 18, "words": ["old", "owls", "hunt", "mice"], "frames": [{"predicate": {"index": 2, "text": "hunt", "start": 9, "end": 13}, "arguments": [{"role": "ARG0", "span": [0, 2], "text": "old owls", "start": 0, "end": 8}, {"role": "ARG1", "span": [3, 4], "text": "mice", "start": 14, "end": 18}]}]}','sure?');
INSERT INTO "labels" VALUES(1,'bo',1,'done','{"text": "old owls hunt mice", "start": 0, "end": 18, "words": ["old", "owls", "hunt", "mice"], "frames": [{"predicate": {"index": 2, "text": "hunt", "start": 9, "end": 13}, "arguments": [{"role": "ARG0", "span": [1, 2], "text": "owls", "start": 4, "end": 8}]}]}','');
INSERT INTO "labels" VALUES(1,'',1,'done','{"text": "old owls hunt mice", "start": 0, "end": 18, "words": ["old", "owls", "hunt", "mice"], "frames": [{"predicate": {"index": 2, "text": "hunt", "start": 9, "end": 13}, "arguments": [{"role": "ARG0", "span": [0, 2], "text": "old owls", "start": 0, "end": 8}, {"role": "ARG1", "span": [3, 4], "text": "mice", "start": 14, "end": 18}]}]}','');
INSERT INTO "labels" VALUES(2,'ana',1,'draft','{"text": "Bats sleep.", "start": 20, "end": 31, "words": ["Bats", "sleep", "."], "frames": []}','');
CREATE TABLE model (name TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE rounds (sentences INTEGER NOT NULL, held_out INTEGER NOT NULL, f1 REAL);
CREATE TABLE sentences (
        id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, searched TEXT NOT NULL,
        line TEXT NOT NULL, rank INTEGER NOT NULL DEFAULT 1000000);
INSERT INTO "sentences" VALUES(1,'fab65f0eee08a95b012de23ebbc3caa6','old owls hunt mice   ','{"text": "old owls hunt mice", "start": 0, "end": 18, "words": ["old", "owls", "hunt", "mice"]}',1000000);
INSERT INTO "sentences" VALUES(2,'a77a294291b059d4867d17d9f3d5f266','bats sleep.   ','{"text": "Bats sleep.", "start": 20, "end": 31, "words": ["Bats", "sleep", "."]}',1000000);
INSERT INTO "sentences" VALUES(3,'4aca53dfd81645dc1f5daf787c44644f','cats purr.   ','{"text": "Cats purr.", "start": 33, "end": 43, "words": ["Cats", "purr", "."]}',1000000);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('files','["680cf0c35aabbdb2219b812b516335d968152d59cca01241b5e40fc7862d91f9Reading(format=None, predicted_columns=False, treebank=None, text_column=None, id_column=None)"]');
INSERT INTO "settings" VALUES('roles','[{"name": "Hunter", "meaning": "who hunts"}, {"name": "ARG0", "meaning": "agent"}]');
INSERT INTO "settings" VALUES('rolesets','[{"id": "hunt.01", "gloss": "chase", "words": "hunt", "roles": {"0": "hunter"}}]');
INSERT INTO "settings" VALUES('inventory version','1');
CREATE INDEX by_rank ON sentences (rank, id);
COMMIT;
