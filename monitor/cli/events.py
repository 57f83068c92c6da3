"""`smoke-monitor events`: list and export what a monitor has stored."""

import re
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from monitor.errors import UserError

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from monitor.alerts.events import EventType
    from monitor.store.events import EventFilter, EventReader

_LISTED = 50
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Format(StrEnum):
    text = "text"
    csv = "csv"
    jsonl = "jsonl"
    clips = "clips"


_BY_SUFFIX = {".csv": Format.csv, ".jsonl": Format.jsonl}


class Kind(StrEnum):
    warning = "warning"
    alarm = "alarm"
    clear = "clear"
    fault = "fault"
    restored = "restored"


def _moment(text: str) -> datetime:
    try:
        if ago := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text):
            return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: float(ago[1])})
        return datetime.fromisoformat(text).astimezone()
    except (ValueError, OverflowError, OSError):
        raise typer.BadParameter("give 2027-01-31, 2027-01-31T14:00, or 30m, 12h or 7d") from None


def events(
    store: Annotated[
        Path,
        typer.Argument(metavar="CONFIG|FOLDER", help="A settings file, or its storage folder."),
    ] = Path("recordings"),
    camera: Annotated[list[str] | None, typer.Option(help="Only this camera. Repeatable.")] = None,
    zone: Annotated[list[str] | None, typer.Option(help="Only this zone. Repeatable.")] = None,
    kind: Annotated[list[Kind] | None, typer.Option("--type", help="Repeatable.")] = None,
    since: Annotated[
        datetime | None,
        typer.Option(parser=_moment, metavar="TIME", help="2027-01-31T14:00, or 30m, 12h, 7d ago."),
    ] = None,
    until: Annotated[datetime | None, typer.Option(parser=_moment, metavar="TIME")] = None,
    acknowledged: Annotated[bool | None, typer.Option("--acknowledged/--unacknowledged")] = None,
    false_alarm: Annotated[bool | None, typer.Option("--false-alarms/--no-false-alarms")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"The newest so many. Text stops at {_LISTED}.")
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="By default text, or as --out ends. clips is a list for evaluate and calibrate.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format jsonl.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
) -> None:
    """List, filter and export stored events, oldest first. The monitor may be running."""
    import sqlite3

    from monitor.store.events import EventFilter, EventReader
    from monitor.store.export import FORMATS

    reader = EventReader(_folder(store))
    implied = _BY_SUFFIX.get(out.suffix.lower() if out else "", Format.text)
    form = Format.jsonl if as_json else form or implied
    types = cast("list[EventType]", kind or [])
    wanted = EventFilter(camera or (), zone or (), types, since, until, acknowledged, false_alarm)
    try:
        _mention_unknown(reader, wanted.cameras)
        pieces = (FORMATS.get(form) or _as_text)(reader, wanted, limit)
        if out:
            # Without the mark, Excel misreads names that are not ASCII.
            encoding = "utf-8-sig" if form == Format.csv else "utf-8"
            _write(out, pieces, encoding)
        else:
            for piece in pieces:
                typer.echo(piece if form == Format.text else piece.encode(), nl=False)
    except sqlite3.Error as error:
        raise UserError(f"{reader.folder}: the store cannot be read ({error})") from None


def _folder(store: Path) -> Path:
    from monitor.store.database import FILE_NAME

    if store.name == FILE_NAME:
        store = store.parent
    elif store.is_file():
        from monitor.settings.loading import storage_folder

        store = storage_folder(store)
    if not (store / FILE_NAME).is_file():
        raise UserError(
            f"{store}: no store here; name a monitor's settings file or its storage.path"
        )
    return store


def _mention_unknown(store: "EventReader", cameras: "Sequence[str]") -> None:
    """A mistyped name must not pass for a camera that never saw smoke."""
    known = [camera for (camera,) in store.query("SELECT DISTINCT camera FROM kinds ORDER BY 1")]
    for camera in set(cameras).difference(known):
        typer.echo(f"{camera} has no events. These have: {', '.join(known) or 'none'}", err=True)


def _write(out: Path, pieces: "Iterator[str]", encoding: str) -> None:
    try:
        with out.open("w", encoding=encoding, newline="") as file:
            for piece in pieces:
                typer.echo(piece, file, nl=False)  # which drops the colours
    except OSError as error:
        raise UserError(f"{out}: {error.strerror}") from None


def _as_text(store: "EventReader", wanted: "EventFilter", limit: int | None) -> "Iterator[str]":
    from monitor.outputs.console import readable_line

    found = store.events(wanted, limit=limit or _LISTED)
    for stored in reversed(found):
        review = "false alarm" if stored.false_alarm else stored.acknowledged and "acknowledged"
        file = store.file(stored.clip) or store.file(stored.snapshot)
        notes = "".join(f"  [{note}]" for note in (review, file) if note)
        yield f"{stored.id:>6}  {readable_line(stored.to_dict())}{notes}\n"
    if not found:
        typer.echo("No event matches.", err=True)
    elif limit is None and len(found) == _LISTED:
        typer.echo(f"These are the newest {_LISTED}; --limit shows more.", err=True)
