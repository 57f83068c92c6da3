"""What one recording's replay came to."""

from dataclasses import dataclass, field
from typing import Any, Literal

from monitor.alerts.events import Event
from monitor.outputs.console import clock
from monitor.replay.plan import Job, readable

FORMAT_VERSION = 1

Verdict = Literal["alarm", "warning", "fault", "clear", "unread"]


@dataclass
class Outcome:
    """Filled in by the thread that replays; others may read it meanwhile."""

    job: Job
    progress: float = 0.0
    duration_s: float = 0.0
    frames: int = 0
    peak_area: float = 0.0
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    snapshots: dict[Event, str] = field(default_factory=dict)  # file names

    @property
    def verdict(self) -> Verdict:
        """The most urgent thing seen. A recording that was partly blind is never clear."""
        seen = {event.type for event in self.events}
        if "alarm" in seen:
            return "alarm"
        if self.error:
            return "unread"
        return "warning" if "warning" in seen else "fault" if "fault" in seen else "clear"

    @property
    def headline(self) -> str:
        if self.verdict in ("clear", "unread"):
            return "no alarm" if self.verdict == "clear" else "not read"
        first, *later = (event for event in self.events if event.type == self.verdict)
        more = f" and {len(later)} more" if later else ""
        return f"{self.verdict} at {clock(first.time_s)}{more}"

    def event_fields(self, event: Event) -> dict[str, Any]:
        """`file` tells apart recordings of the same name."""
        return event.to_dict() | {"file": readable(self.job.path)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "file": readable(self.job.path.resolve()),
            "verdict": self.verdict,
            "alarms": sum(event.type == "alarm" for event in self.events),
            "duration_s": round(self.duration_s, 3),
            "frames_analyzed": self.frames,
            "peak_area": round(self.peak_area, 6),
            "profile": self.job.settings.detection.profile,
            "settings_of_camera": self.job.camera,
            "notes": self.notes,
            "error": self.error,
        }
