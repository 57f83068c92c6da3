"""Stored events: finding, reviewing and exporting them."""

from datetime import datetime
from itertools import chain
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Query
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import AfterValidator

from monitor.alerts.events import EventType
from monitor.store.events import EventFilter, StoredEvent
from monitor.store.export import FORMATS
from monitor.web.dependencies import Running
from monitor.web.resting import resting

_DOWNLOADS = {
    "csv": ("events.csv", "text/csv"),
    "jsonl": ("events.jsonl", "application/x-ndjson"),
    "clips": ("clips.csv", "text/csv"),
}
_FILE_TYPES = {"snapshot": "image/jpeg", "clip": "video/mp4"}
_EXPORT_REST_S = 0.05

router = APIRouter(prefix="/api/events")


def _with_offset(time: datetime) -> datetime:
    return time if time.tzinfo else time.astimezone()


Moment = Annotated[datetime, AfterValidator(_with_offset)]


async def _filter(
    camera: Annotated[list[str] | None, Query()] = None,
    zone: Annotated[list[str] | None, Query()] = None,
    types: Annotated[list[EventType] | None, Query(alias="type")] = None,
    since: Moment | None = None,
    until: Moment | None = None,
    acknowledged: bool | None = None,
    false_alarm: bool | None = None,
) -> EventFilter:
    return EventFilter(
        camera or (), zone or (), types or (), since, until, acknowledged, false_alarm
    )


def _event(event_id: int, monitor: Running) -> StoredEvent:
    stored = monitor.outputs.store.event(event_id)
    if stored is None:
        raise HTTPException(404, "there is no such event; it may have passed its keeping time")
    return stored


Filter = Annotated[EventFilter, Depends(_filter)]
Stored = Annotated[StoredEvent, Depends(_event)]


@router.get("")
def events(
    monitor: Running,
    wanted: Filter,
    before: int | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> dict[str, Any]:
    """Newest first. Pass `next` as `before` for the page after this one."""
    found = monitor.outputs.store.events(wanted, before, limit + 1)
    return {
        "events": [stored.to_dict() for stored in found[:limit]],
        "next": found[limit - 1].id if len(found) > limit else None,
    }


@router.get("/export")
def export(
    monitor: Running,
    wanted: Filter,
    kind: Annotated[Literal["csv", "jsonl", "clips"], Query(alias="format")] = "csv",
) -> StreamingResponse:
    name, media_type = _DOWNLOADS[kind]
    # Without the mark, Excel misreads names that are not ASCII.
    mark = ["\ufeff"] if kind == "csv" else []
    return StreamingResponse(
        chain(mark, resting(FORMATS[kind](monitor.outputs.store, wanted), _EXPORT_REST_S)),
        media_type=media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@router.get("/{event_id}")
def event(stored: Stored) -> dict[str, Any]:
    return stored.to_dict()


@router.get("/{event_id}/{kind}", response_class=FileResponse)
def event_file(
    stored: Stored, kind: Literal["snapshot", "clip"], monitor: Running, version: str | None = None
) -> FileResponse:
    """Files are found by event, never by a path in the request.

    A longer clip soon replaces the first. A player that gives the event's `clip` as `version`
    never gets a range of one among ranges of the other.
    """
    name = getattr(stored, kind)
    path = monitor.outputs.store.file(name)
    if path is None or version not in (None, name):
        raise HTTPException(404, f"this event has no {kind}")
    return FileResponse(path, media_type=_FILE_TYPES[kind])


@router.post("/{event_id}/acknowledge", status_code=204)
def acknowledge(event_id: int, monitor: Running) -> None:
    """Say that somebody has seen it, which stops the reminders."""
    if not monitor.outputs.acknowledge(event_id):
        raise HTTPException(404, "there is no such event")


@router.put("/{event_id}/false-alarm", status_code=204)
def mark_false_alarm(
    stored: Stored, monitor: Running, marked: Annotated[bool, Body(embed=True)]
) -> None:
    """Marking acknowledges the alarm too."""
    if stored.event.type != "alarm":
        raise HTTPException(409, "only an alarm can be marked as false")
    monitor.outputs.mark_false_alarm(stored.id, marked)
