"""`replay --notify`: a recording's events, sent once to the people in the settings.

Commands and MQTT are left out: they hold the state of sirens, which only live cameras may change.
"""

from collections.abc import Iterator
from datetime import datetime

from monitor.alerts.events import Event
from monitor.errors import UserError
from monitor.outputs.console import clock
from monitor.redaction import keep_secret, redact
from monitor.replay.outcome import Outcome
from monitor.settings.outputs import DestinationSettings
from monitor.settings.root import Settings


def check_destinations(settings: Settings) -> None:
    if not _destinations(settings):
        raise UserError("--notify needs --config with an apprise or webhook destination in it")
    keep_secret(settings)


def send(outcome: Outcome, event: Event, settings: Settings) -> Iterator[str]:
    """Yields a line for each destination that did not take it."""
    from monitor.notify.message import Message  # HTTP clients are slow to import
    from monitor.notify.senders import DeliveryError, sender_for

    fields = outcome.event_fields(event) | {
        "camera": f"{event.camera} (replay, {clock(event.time_s)})",
        "time": datetime.now().astimezone().isoformat(timespec="milliseconds"),
        "monitor": settings.monitor_name,
        "merged": 0,
        "replay": True,
    }
    folder, snapshot = outcome.job.folder, outcome.snapshots.get(event)
    picture = (folder / snapshot).read_bytes() if folder and snapshot else None
    for name, destination in _destinations(settings).items():
        if event.type in destination.wanted:
            try:
                sender_for(destination)(Message(fields, picture if destination.snapshot else None))
            except DeliveryError as error:
                yield f"cannot notify {name}: {redact(str(error))}"


def _destinations(settings: Settings) -> dict[str, DestinationSettings]:
    return {name: each for name, each in settings.notify.destinations.items() if not each.command}
