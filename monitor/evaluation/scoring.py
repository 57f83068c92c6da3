"""Which alarms were true, and the totals over many clips."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from monitor.alerts.events import Event
from monitor.arrays import Picture
from monitor.evaluation.clip_list import LabelledClip

# Onsets are labelled by eye, so an alarm this much before one still counts.
_ONSET_SLACK_S = {"site": 1, "lookout": 180}


@dataclass
class ClipScore:
    clip: LabelledClip
    duration_s: float = 0.0
    peak_area: float = 0.0
    delay_s: float = math.inf  # from the onset to the first true alarm
    false_alarms: list[Event] = field(default_factory=list)
    fault: str | None = None  # why some of it could not be seen
    # An overlay of the first false alarm, or of the nearest that a miss came to being found.
    picture: Picture | None = None

    @property
    def missed(self) -> bool:
        return self.clip.truth == "smoke" and self.delay_s == math.inf

    def add_alarm(self, alarm: Event) -> None:
        clip = self.clip
        if clip.truth != "smoke" or clip.onset_s is None or alarm.box is None:
            self.false_alarms.append(alarm)
            return
        delay_s, ours, theirs = alarm.time_s - clip.onset_s, alarm.box, clip.box
        overlap = all(ours[i] < theirs[i + 2] and theirs[i] < ours[i + 2] for i in (0, 1))
        if overlap and delay_s >= -_ONSET_SLACK_S[clip.profile]:
            self.delay_s = min(self.delay_s, max(delay_s, 0))
        else:
            self.false_alarms.append(alarm)


@dataclass(frozen=True)
class Totals:
    clips: int
    hours: float
    found: int
    missed: int
    median_delay_s: float | None  # None with no smoke clips, or with half or more missed
    false_alarms: int
    clips_with_false_alarms: int
    false_alarms_per_clip: float
    false_alarms_per_hour: float

    @staticmethod
    def of(scores: Sequence[ClipScore]) -> "Totals":
        delays = [score.delay_s for score in scores if score.clip.truth == "smoke"]
        median = statistics.median(delays or [math.inf])
        hours = sum(score.duration_s for score in scores) / 3600
        false_alarms = sum(len(score.false_alarms) for score in scores)
        return Totals(
            clips=len(scores),
            hours=hours,
            found=len(delays) - delays.count(math.inf),
            missed=delays.count(math.inf),
            median_delay_s=median if median < math.inf else None,
            false_alarms=false_alarms,
            clips_with_false_alarms=sum(bool(score.false_alarms) for score in scores),
            false_alarms_per_clip=false_alarms / len(scores),
            false_alarms_per_hour=false_alarms / hours if hours else 0,
        )


def breakdown(scores: Sequence[ClipScore]) -> dict[str, Totals]:
    """Totals for each profile and truth, as `site clear`, then for each tag, as `site #night`."""
    groups: dict[str, list[ClipScore]] = {}
    for score in scores:
        for group in (score.clip.truth, *(f"#{tag}" for tag in score.clip.tags)):
            groups.setdefault(f"{score.clip.profile} {group}", []).append(score)
    return {name: Totals.of(groups[name]) for name in sorted(groups, key=lambda n: ("#" in n, n))}
