"""Deleting old evidence. Only files that the store lists as its own are ever touched."""

import logging

from monitor.settings.outputs import StorageSettings
from monitor.store.files import delete_file
from monitor.store.store import DAY_S, Store

log = logging.getLogger(__name__)

HISTORY_DAYS = 8

_BATCH = 2000  # rows per transaction, so that a new alarm never waits long behind a clean-up
_CLOSED = "NOT IN (SELECT event_id FROM open_events)"


def enforce_retention(store: Store, settings: StorageSettings) -> None:
    """Delete by age, then by size, oldest first. Alarms that are still in force are kept."""
    store.writer.flush()
    oldest = store.clock.now() - settings.keep_days * DAY_S
    room = settings.max_gigabytes * 1e9 - _database_bytes(store)
    _delete_files(store, oldest, room)
    # Files go even while nothing can be written: on a full disk, that is what makes room.
    if not store.writer.flush():
        return
    _delete_history(store, max(oldest, store.clock.now() - HISTORY_DAYS * DAY_S))
    while _delete_events(store, oldest, settings.max_gigabytes * 1e9):
        pass
    store.writer.write("DELETE FROM hours WHERE last_id < (SELECT min(id) FROM events)")


def _database_bytes(store: Store) -> int:
    rows = store.query(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(rows[0][0])


def _delete_files(store: Store, oldest: float, room: float) -> None:
    excess = store.query("SELECT total(bytes) FROM files")[0][0] - room
    for name, event_id, size, stamp in store.query(
        f"SELECT * FROM files WHERE event_id {_CLOSED} AND (stamp < ? OR ?) ORDER BY event_id",
        (oldest, excess > 0),
    ):
        if stamp >= oldest and excess <= 0:
            continue
        try:
            # One that went in an earlier round is already waiting for the disk to note that.
            if store.file(name) or not store.writer.problem:
                delete_file(store, name, event_id)
            excess -= size
        except OSError as error:  # on Windows, while it is being played; the next round gets it
            log.warning("Cannot delete %s: %s", name, error.strerror)


def _delete_history(store: Store, oldest: float) -> None:
    for series in store.query("SELECT DISTINCT camera, zone FROM history"):
        store.writer.write(
            "DELETE FROM history WHERE camera = ? AND zone = ? AND stamp < ?", *series, oldest
        )
        if not store.writer.flush():
            return


def _delete_events(store: Store, oldest: float, most_bytes: float) -> bool:
    """Delete one batch. Returns whether there may be more."""
    rows = store.query(
        f"SELECT id, stamp FROM events WHERE id {_CLOSED} ORDER BY id LIMIT {_BATCH}"
    )
    # The newest events cost next to nothing and outlast any size limit.
    too_big = len(rows) == _BATCH and _database_bytes(store) > most_bytes
    doomed = [event_id for event_id, stamp in rows if stamp < oldest or too_big]
    if not doomed:
        return False
    store.writer.write(f"DELETE FROM events WHERE id <= ? AND id {_CLOSED}", doomed[-1])
    return store.writer.flush()
