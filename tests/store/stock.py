"""Stores with known contents."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

from monitor.alerts.events import Event
from monitor.settings.outputs import StorageSettings
from monitor.store.store import Store

NOON = datetime(2027, 1, 31, 12, tzinfo=UTC)


def open_store(folder, **keys):
    return closing(Store(StorageSettings(path=folder, **keys)))


def event_at(minutes=0, kind="alarm", camera="yard", zone="all", **keys):
    return Event(kind, camera, 1.0, zone, time=NOON + timedelta(minutes=minutes), **keys)
