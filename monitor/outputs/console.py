"""Events as lines: readable ones for people, JSON for programs."""

import json
import sys
from collections.abc import Mapping
from typing import Any

import typer

from monitor.settings.analysis import WHOLE_VIEW

# An event as `Event.to_dict` gives it.
EventFields = Mapping[str, Any]

_COLOURS = {
    "warning": "yellow",
    "alarm": "red",
    "clear": "green",
    "fault": "magenta",
    "restored": "green",
}


def percent(area: float) -> str:
    """With enough decimals to show a distant fire."""
    return f"{area:.2%}" if 0 < area < 0.01 else f"{area:.1%}"


def clock(time_s: float) -> str:
    """A position in a recording, as a player shows it."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{f'{hours}:' if hours else ''}{minutes:02}:{tenths / 10:04.1f}"


def json_line(event: EventFields) -> str:
    return json.dumps(dict(event))


def describe(event: EventFields) -> str:
    """What happened, and why."""
    if "cause" in event:
        return str(event["cause"])
    if event["type"] == "restored":
        return "working again"
    where = "" if event["zone"] == WHOLE_VIEW else f" in {event['zone']}"
    if event["type"] == "clear":
        return f"the smoke{where} has gone"
    facts = [f"smoke{where} over {percent(event['area'])} of the view"]
    if "duration_s" in event:
        facts[0] += f", seen for {event['duration_s']:g} s"
    if event.get("trigger") == "growth":
        facts.append(f"growing by {percent(event['growth_per_second'])} a second")
    if "confidence" in event:
        facts.append(f"confidence {event['confidence']:.2f}")
    return ", ".join(facts)


def readable_line(event: EventFields) -> str:
    """With terminal colours, which `typer.echo` drops where they do not belong."""
    when = event["time"][:19].replace("T", " ") if "time" in event else clock(event["time_s"])
    kind = typer.style(f"{event['type'].upper():8}", fg=_COLOURS[event["type"]], bold=True)
    return f"{when}  {kind}  {event['camera']}: {describe(event)}"


def print_event(event: EventFields, *, as_json: bool = False) -> None:
    """One line on standard output, flushed."""
    # Unless it is named, typer goes around the stream that a progress bar puts in its place.
    typer.echo(json_line(event) if as_json else readable_line(event), sys.stdout)
