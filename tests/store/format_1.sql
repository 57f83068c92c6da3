-- A store of format 1, with a row of every kind. Users have such stores: never edit this file.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE clock (stamp, time);
INSERT INTO "clock" VALUES(600.0,1801397400.0);
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind INTEGER NOT NULL REFERENCES kinds,
    time REAL NOT NULL,
    stamp REAL NOT NULL,
    review INTEGER NOT NULL DEFAULT 0,  -- 0 not yet, 1 acknowledged, 2 a false alarm
    acknowledged TEXT,
    snapshot TEXT,
    clip TEXT,
    json TEXT NOT NULL
);
INSERT INTO "events" VALUES(1,1,1801396800.0,600.0,0,NULL,NULL,NULL,'{"type": "warning", "camera": "yard", "time_s": 1.0, "zone": "all", "area": 0.031, "box": [0.41, 0.2, 0.58, 0.55], "trigger": "area", "duration_s": 3.2, "growth_per_second": 0.004, "confidence": 0.9, "time": "2027-01-31T12:00:00.000+00:00"}');
INSERT INTO "events" VALUES(2,2,1801396860.0,600.0,2,'2027-01-31T12:03:00+00:00','evidence/2027-01-31/120100-yard-2.jpg','evidence/2027-01-31/120100-yard-2.mp4','{"type": "alarm", "camera": "yard", "time_s": 1.0, "zone": "all", "area": 0.031, "box": [0.41, 0.2, 0.58, 0.55], "trigger": "area", "duration_s": 3.2, "growth_per_second": 0.004, "confidence": 0.9, "time": "2027-01-31T12:01:00.000+00:00"}');
INSERT INTO "events" VALUES(3,3,1801396920.0,600.0,0,NULL,NULL,NULL,'{"type": "clear", "camera": "yard", "time_s": 1.0, "zone": "all", "area": 0.0, "box": null, "time": "2027-01-31T12:02:00.000+00:00"}');
INSERT INTO "events" VALUES(4,4,1801397040.0,600.0,0,NULL,NULL,NULL,'{"type": "fault", "camera": "01", "time_s": 1.0, "zone": "all", "area": 0.0, "box": null, "cause": "the stream was lost", "time": "2027-01-31T12:04:00.000+00:00"}');
INSERT INTO "events" VALUES(5,5,1801397100.0,600.0,0,NULL,NULL,NULL,'{"type": "restored", "camera": "01", "time_s": 1.0, "zone": "all", "area": 0.0, "box": null, "time": "2027-01-31T12:05:00.000+00:00"}');
INSERT INTO "events" VALUES(6,6,1801397160.0,600.0,1,'2027-01-31T12:07:00+00:00',NULL,NULL,'{"type": "alarm", "camera": "\u0441\u043a\u043b\u0430\u0434", "time_s": 1.0, "zone": "door", "area": 0.031, "box": [0.41, 0.2, 0.58, 0.55], "trigger": "growth", "duration_s": 3.2, "growth_per_second": 0.004, "confidence": 0.9, "time": "2027-01-31T12:06:00.000+00:00"}');
CREATE TABLE files (path TEXT PRIMARY KEY, event_id INTEGER NOT NULL, bytes, stamp);
INSERT INTO "files" VALUES('evidence/2027-01-31/120100-yard-2.jpg',2,100,600.0);
INSERT INTO "files" VALUES('evidence/2027-01-31/120100-yard-2.mp4',2,200,600.0);
CREATE TABLE history (
    camera, zone, minute, peak, stamp, areas, PRIMARY KEY (camera, zone, minute)
) WITHOUT ROWID;
INSERT INTO "history" VALUES('yard','all',30023281,0.5,600.0,X'789C633061A883420B386B148E420A2100C7099319');
CREATE TABLE hours (hour INTEGER PRIMARY KEY, first_id, last_id);
INSERT INTO "hours" VALUES(500388,1,6);
CREATE TABLE kinds (id INTEGER PRIMARY KEY, camera, zone, type, UNIQUE (camera, zone, type));
INSERT INTO "kinds" VALUES(1,'yard','all','warning');
INSERT INTO "kinds" VALUES(2,'yard','all','alarm');
INSERT INTO "kinds" VALUES(3,'yard','all','clear');
INSERT INTO "kinds" VALUES(4,'01','all','fault');
INSERT INTO "kinds" VALUES(5,'01','all','restored');
INSERT INTO "kinds" VALUES(6,'склад','door','alarm');
CREATE TABLE open_events (event_id INTEGER PRIMARY KEY, told);
INSERT INTO "open_events" VALUES(6,'alarm');
CREATE TABLE outbox (destination, subject, messages, PRIMARY KEY (destination, subject));
INSERT INTO "outbox" VALUES('hook','склад	door','[{"type": "alarm", "camera": "\u0441\u043a\u043b\u0430\u0434", "time_s": 1.0, "zone": "door", "area": 0.031, "box": [0.41, 0.2, 0.58, 0.55], "trigger": "growth", "duration_s": 3.2, "growth_per_second": 0.004, "confidence": 0.9, "time": "2027-01-31T12:06:00.000+00:00", "id": 6, "monitor": "mill", "merged": 0}]');
CREATE TABLE snoozes (camera TEXT PRIMARY KEY, until, seconds);
INSERT INTO "snoozes" VALUES('yard',1801401000.0,3600);
CREATE INDEX events_by_kind ON events (kind, review, id, time);
CREATE TRIGGER note_hour AFTER INSERT ON events BEGIN
    INSERT INTO hours VALUES (CAST(new.time / 3600 AS INTEGER), new.id, new.id)
    ON CONFLICT DO UPDATE SET last_id = new.id;
END;
CREATE INDEX files_by_event ON files (event_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',6);
COMMIT;
