"""What one destination is owed about one subject, with flood control. No I/O and no clock.

The first few changes pass at once. When a subject keeps changing it is the good news that is held
back, until it has lasted: whoever was last told that all is well hears of trouble at once.
"""

from collections.abc import Iterable
from dataclasses import replace

from monitor.alerts.events import GOOD_NEWS
from monitor.notify.message import Message

BURST = {"alarm": 5, "clear": 4, "warning": 3, "fault": 3, "restored": 2}
_REGAIN_S = 1800.0  # one more message of each type may pass after this long
SETTLE_S = 300.0  # how long held good news has to last
ALARM_SPACING_S = 300.0
OTHER_SPACING_S = 900.0
# A destination that is down for days is not buried when it returns.
MOST_READY = 60
_MOST_PICTURES = 3
_LONGEST_RETRY_S = 30.0


class Lane:
    def __init__(self, waiting: Iterable[Message] = ()) -> None:
        self.ready = list(waiting)
        self.held: list[Message] = []
        self.failures = 0
        self.retry_at = 0.0
        self._allowance: dict[str, tuple[float, float]] = {}  # by type: messages left, and when
        self._last_told: str | None = None
        self._released_at = 0.0
        self._changed_at = 0.0

    def add(self, message: Message, now: float, *, limited: bool) -> None:
        if message.type == "reminder":
            if not self.ready and not self.held:
                self.ready.append(message)
            return
        passes = not limited or self._passes(message.type, now)
        self.held = _condensed([*self.held, message])
        self._changed_at = now
        if passes:
            self._release(len(self.held), now)

    def release_due(self, now: float) -> None:
        if not self.held:
            return
        bad_news = [message.type for message in self.held if message.type not in GOOD_NEWS]
        spacing_s = ALARM_SPACING_S if "alarm" in bad_news else OTHER_SPACING_S
        if len(bad_news) < len(self.held) and now - self._changed_at >= SETTLE_S:
            self._release(len(self.held), now)
        elif bad_news and now - self._released_at >= spacing_s:
            self._release(len(bad_news), now)

    def acknowledge(self) -> None:
        """Somebody considers it dealt with, so the next alarm is news again."""
        self._last_told = None
        self.ready = [message for message in self.ready if message.type != "reminder"]

    def trouble_behind(self, message: Message) -> Message | None:
        """The alarm or fault that waits behind a lesser message, which it makes out of date."""
        trouble = (other for other in self.ready if other.type in ("alarm", "fault"))
        return None if message.type in ("alarm", "fault") else next(trouble, None)

    def done(self, message: Message) -> None:
        """Whatever it has overtaken is done with too."""
        for index, other in enumerate(self.ready):
            if other.fields is message.fields:
                self.ready = self.ready[index + 1 :]
                break
        self.failures, self.retry_at = 0, 0.0

    def failed(self, message: Message, now: float, *, may_skip: bool) -> None:
        """With `may_skip`, the message is given up if it stands in the way of a later one."""
        if may_skip and len(self.ready) > 1:
            self.done(message)
        else:
            self.retry_at = now + min(2 ** min(self.failures, 10), _LONGEST_RETRY_S)
            self.failures += 1

    def _passes(self, kind: str, now: float) -> bool:
        left, then = self._allowance.get(kind, (BURST[kind], now))
        left = min(left + (now - then) / _REGAIN_S, BURST[kind])
        self._allowance[kind] = (left - 1 if left >= 1 else left), now
        if kind in GOOD_NEWS:
            return left >= 1 and not self.held
        return left >= 1 or self._last_told not in (kind, "alarm")

    def _release(self, count: int, now: float) -> None:
        released, self.held = self.held[:count], self.held[count:]
        self._last_told, self._released_at, self.retry_at = released[-1].type, now, 0.0
        ready = [message for message in self.ready if message.type != "reminder"] + released
        if len(ready) > MOST_READY:
            half = MOST_READY // 2
            ready = ready[:1] + _condensed(ready[1:half]) + ready[half:]
        # Older pictures are read back from the store when their turn comes.
        self.ready = [replace(message, picture=None) for message in ready[:-_MOST_PICTURES]]
        self.ready += ready[-_MOST_PICTURES:]


def _condensed(messages: list[Message]) -> list[Message]:
    """The latest bad news of each type, counting the earlier; good news only if it came last."""
    latest: dict[str, Message] = {}
    for message in messages:
        if message.type in GOOD_NEWS:
            continue
        if earlier := latest.pop(message.type, None):
            merged = message.fields["merged"] + earlier.fields["merged"] + 1
            message = replace(message, fields=message.fields | {"merged": merged})
        latest[message.type] = message
    return [*latest.values(), *(last for last in messages[-1:] if last.type in GOOD_NEWS)]
