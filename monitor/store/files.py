"""Snapshots and clips in the store's folder."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import av

from monitor.slugs import slug
from monitor.store.events import StoredEvent
from monitor.store.store import Store

log = logging.getLogger(__name__)


def save_snapshot(store: Store, stored: StoredEvent, jpeg: bytes) -> None:
    save_file(store, stored, "snapshot", ".jpg", lambda path: path.write_bytes(jpeg))


def save_file(
    store: Store,
    stored: StoredEvent,
    role: Literal["snapshot", "clip"],
    ending: str,
    write: Callable[[Path], object],
) -> str | None:
    """Have `write` make an event's file. Returns its name in the store, or None if that failed."""
    event = stored.event
    name = f"evidence/{event.time:%Y-%m-%d/%H%M%S}-{slug(event.camera)}-{stored.id}{ending}"
    path = store.folder / name
    listing = "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)"
    # Listed first and shown last: a crash leaves neither a stray file nor half a clip on view.
    store.writer.write(listing, name, stored.id, 0, store.clock.now())
    store.writer.flush()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)
        with path.open("ab") as file:
            os.fsync(file.fileno())
            size = file.tell()
    except (OSError, av.FFmpegError) as error:
        log.error("%s: the %s was not saved: %s", event.camera, role, error.strerror)
        with suppress(OSError):
            delete_file(store, name, stored.id)
        return None
    store.writer.write(listing, name, stored.id, size, store.clock.now())
    store.writer.write(f"UPDATE events SET {role} = ? WHERE id = ?", name, stored.id)
    return name


def delete_file(store: Store, name: str, event_id: int) -> None:
    if path := store.file(name):
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()  # the day's folder, once nothing else is in it
    store.writer.write("DELETE FROM files WHERE path = ?", name)
    store.writer.write(
        "UPDATE events SET snapshot = nullif(snapshot, ?), clip = nullif(clip, ?) WHERE id = ?",
        name,
        name,
        event_id,
    )
