"""One thing to tell, in the words and the JSON that destinations get."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from monitor.alerts.events import GOOD_NEWS
from monitor.outputs.console import EventFields, describe
from monitor.store.events import StoredEvent

_HEADLINES = {
    "warning": "Smoke warning",
    "alarm": "SMOKE ALARM",
    "reminder": "SMOKE ALARM continues",
    "clear": "All clear",
    "fault": "Fault",
    "restored": "Restored",
    "test": "Test message",
}


def subject_of(event: EventFields) -> str:
    """A camera's faults are one subject, and each zone's smoke another. No name holds a tab."""
    about_fault = event["type"] in ("fault", "restored")
    return f"{event['camera']}\t{'' if about_fault else event['zone']}"


@dataclass(frozen=True)
class Message:
    fields: dict[str, Any]
    picture: bytes | None = None  # JPEG
    open_alarms: int = 0  # on the whole monitor, at the moment of sending

    @classmethod
    def about(
        cls, stored: StoredEvent, monitor: str, picture: bytes | None, **more: str | None
    ) -> Self:
        fields = {"id": stored.id, "monitor": monitor, "merged": 0}
        return cls(stored.event.to_dict() | fields | more, picture)

    @property
    def type(self) -> str:
        return str(self.fields["type"])

    @property
    def subject(self) -> str:
        return subject_of(self.fields)

    @property
    def title(self) -> str:
        headline = "No longer watched" if self._was_removed else _HEADLINES[self.type]
        return f"{headline}: {self.fields['camera']}"

    @property
    def _was_removed(self) -> bool:
        return self.type in GOOD_NEWS and "cause" in self.fields

    @property
    def body(self) -> str:
        fields = self.fields
        what = fields.get("cause") or describe(fields)
        when = datetime.fromisoformat(fields["time"])
        lines = [f"{fields['camera']}: {what}", f"{when:%Y-%m-%d %H:%M:%S %z}, {fields['monitor']}"]
        if fields["merged"]:
            lines.append(f"This also stands for {fields['merged']} earlier of its kind.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return self.fields | {"open_alarms": self.open_alarms, "text": f"{self.title}\n{self.body}"}
