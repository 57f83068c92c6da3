"""The store's SQLite file: its schema, and connections to it."""

import logging
import sqlite3
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from monitor.errors import UserError

log = logging.getLogger(__name__)

FILE_NAME = "smoke-monitor.db"
SCHEMA_VERSION = 1

# `stamp` columns are readings of retention's own clock; `time` columns are Unix seconds.
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE kinds (id INTEGER PRIMARY KEY, camera, zone, type, UNIQUE (camera, zone, type));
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
-- Every mix of filters is a few seeks in this one index.
CREATE INDEX events_by_kind ON events (kind, review, id, time);
-- Events are listed by id, which a stepping clock cannot reorder. This turns times into ids.
CREATE TABLE hours (hour INTEGER PRIMARY KEY, first_id, last_id);
CREATE TRIGGER note_hour AFTER INSERT ON events BEGIN
    INSERT INTO hours VALUES (CAST(new.time / 3600 AS INTEGER), new.id, new.id)
    ON CONFLICT DO UPDATE SET last_id = new.id;
END;
CREATE TABLE files (path TEXT PRIMARY KEY, event_id INTEGER NOT NULL, bytes, stamp);
CREATE INDEX files_by_event ON files (event_id);
CREATE TABLE open_events (event_id INTEGER PRIMARY KEY, told);
CREATE TABLE outbox (destination, subject, messages, PRIMARY KEY (destination, subject));
CREATE TABLE snoozes (camera TEXT PRIMARY KEY, until, seconds);
CREATE TABLE history (
    camera, zone, minute, peak, stamp, areas, PRIMARY KEY (camera, zone, minute)
) WITHOUT ROWID;
CREATE TABLE clock (stamp, time);
INSERT INTO clock VALUES (0, NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


def connect_to_read(folder: Path) -> sqlite3.Connection:
    """A connection that never blocks the monitor. With no store yet, it reads as empty."""
    path = folder.absolute() / FILE_NAME
    try:
        connection = _open_to_read(path, "mode=ro") if path.exists() else None
    except sqlite3.OperationalError:
        # Even a reader makes side files, which a full or read-only disk refuses. With nothing in
        # the write-ahead log, it can do without them.
        pending = path.with_name(f"{FILE_NAME}-wal")
        if pending.exists() and pending.stat().st_size:
            raise
        connection = _open_to_read(path, "immutable=1")
    if connection is None:
        connection = sqlite3.connect(":memory:")
        connection.executescript(_SCHEMA)
    return connection


def connect_to_write(folder: Path, *, exclusive: bool = False) -> sqlite3.Connection:
    """The owner's connection. An `exclusive` one shuts readers out, but opens on a full disk."""
    path = folder / FILE_NAME
    connection = sqlite3.connect(path, timeout=1)
    try:
        if exclusive:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        if not _has_schema(connection, path):
            connection.executescript(_SCHEMA)
        connection.execute("PRAGMA synchronous = FULL")  # a fire may cut the power
        connection.execute("PRAGMA journal_size_limit = 4194304")
    except BaseException:
        connection.close()
        raise
    return connection


def set_aside_if_damaged(folder: Path, error: Exception) -> bool:
    """An unattended monitor must go on storing, even if its past is unreadable."""
    if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return False
    new_name = f"damaged-{datetime.now():%Y%m%d-%H%M%S}.db"
    try:
        for path in sorted(folder.glob(f"{FILE_NAME}*")):
            path.rename(path.with_name(path.name.replace(FILE_NAME, new_name)))
    except OSError:
        return False
    log.error("The store was damaged. It is kept as %s, and a new one is begun", folder / new_name)
    return True


def _open_to_read(path: Path, options: str) -> sqlite3.Connection | None:
    with ExitStack() as unless_usable:
        connection = sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)
        unless_usable.callback(connection.close)
        if not _has_schema(connection, path):
            return None
        unless_usable.pop_all()
        return connection


def _has_schema(connection: sqlite3.Connection, path: Path) -> bool:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version not in (0, SCHEMA_VERSION):
        raise UserError(
            f"{path}: the store has format {version} and this smoke-monitor reads format "
            f"{SCHEMA_VERSION}; upgrade it, or choose another storage.path"
        )
    return bool(version)
