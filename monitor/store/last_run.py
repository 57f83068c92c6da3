"""Opening a store at start, and reading what the previous run left in force."""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from monitor.errors import UserError
from monitor.store.database import FILE_NAME, connect_to_write, set_aside_if_damaged
from monitor.store.events import FALSE_ALARM, StoredEvent, event_from_dict


@dataclass
class LastRun:
    last_id: int = 0
    clock: tuple[float, float | None] = (0.0, None)
    open_events: list[tuple[StoredEvent, str | None]] = field(default_factory=list)
    snoozes: list[tuple[str, float, float]] = field(default_factory=list)  # camera, until, seconds
    outbox: list[tuple[str, str, str]] = field(default_factory=list)  # as `Store.save_outbox`


def read_last_run(folder: Path) -> LastRun:
    for exclusive in (False, True):
        try:
            with closing(connect_to_write(folder, exclusive=exclusive)) as connection:
                return _last_run(connection)
        except sqlite3.Error as error:
            if set_aside_if_damaged(folder, error):
                return LastRun()
            problem = error
    path = folder / FILE_NAME
    if path.is_file() and os.access(path, os.W_OK) and _is_unwritten(path):
        return LastRun()  # a first start on a full disk: watch now, store once there is room
    raise UserError(f"{path}: cannot open the store ({problem})")


def _is_unwritten(path: Path) -> bool:
    return path.stat().st_size <= 4096


def _last_run(connection: sqlite3.Connection) -> LastRun:
    open_rows = connection.execute(
        """SELECT id, json, acknowledged, review, snapshot, told
        FROM open_events CROSS JOIN events ON id = event_id ORDER BY event_id"""
    )
    return LastRun(
        connection.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0],
        connection.execute("SELECT stamp, time FROM clock").fetchone(),
        [
            (
                StoredEvent(
                    event_id,
                    event_from_dict(json.loads(text)),
                    acknowledged and datetime.fromisoformat(acknowledged),
                    review == FALSE_ALARM,
                    snapshot,
                ),
                told,
            )
            for event_id, text, acknowledged, review, snapshot, told in open_rows
        ],
        connection.execute("SELECT * FROM snoozes").fetchall(),
        connection.execute("SELECT * FROM outbox").fetchall(),
    )
