"""Turns each alarm's footage into a clip, on a thread of its own."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from monitor.store.events import StoredEvent
from monitor.store.files import delete_file, save_file
from monitor.store.footage import Footage
from monitor.store.h264 import H264Track
from monitor.store.mp4 import write_mp4
from monitor.store.store import Store
from monitor.worker import Worker, seconds_until

log = logging.getLogger(__name__)

_TURN_S = 0.25
# Each holds tens of megabytes of decoded frames. The others wait, compressed, for their turn.
_MOST_RECODING = 8


class _Clip:
    def __init__(self, alarm: StoredEvent, footage: Footage, after_s: float, profile: str) -> None:
        start_s = alarm.event.time_s - footage.before_s
        self.alarm = alarm
        self.track = H264Track(start_s)
        self.pieces = footage.follow(start_s)
        self.name: str | None = None
        self.previewed = False
        self._footage = footage
        self._profile = profile
        self._end_s = alarm.event.time_s + after_s
        self._give_up_at = time.monotonic() + after_s + 1  # the camera may be lost meanwhile
        self._reached_s = start_s

    @property
    def is_whole(self) -> bool:
        expired = time.monotonic() >= self._give_up_at
        if expired:
            self.stop_following()
        return self._reached_s >= self._end_s or (expired and not self.pieces)

    @property
    def shows_alarm(self) -> bool:
        return not self.pieces or self._reached_s >= self.alarm.event.time_s

    def stop_following(self) -> None:
        self._footage.unfollow(self.pieces)

    def advance(self, deadline: float) -> None:
        while self.pieces and self._reached_s < self._end_s and time.monotonic() < deadline:
            piece = self.pieces.popleft()
            self._reached_s = piece.arrival_s
            self.track.add(piece)

    def save(self, store: Store, ending: str, no_time: Callable[[], bool]) -> None:
        """Write the clip so far. It gets a new name, as Windows cannot replace a file in use."""
        if not self.track.samples:
            return
        track, alarm_s = self.track.mended(no_time), self.alarm.event.time_s
        write = partial(write_mp4, track=track, alarm_s=alarm_s, profile=self._profile)
        earlier, self.name = self.name, save_file(store, self.alarm, "clip", ending, write)
        if earlier and self.name:
            store.writer.flush()
            with suppress(OSError):  # left to retention
                delete_file(store, earlier, self.alarm.id)


class ClipRecorder:
    """Saves the seconds before an alarm at once, in case the PC does not last; later, the whole."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._clips: list[_Clip] = []
        self._work_until: float | None = None  # set on closing
        self._worker = Worker("clips", self._take_turns, _TURN_S)
        self._worker.submit(_give_way)

    def record(self, alarm: StoredEvent, footage: Footage, after_s: float, profile: str) -> None:
        self._clips.append(_Clip(alarm, footage, after_s, profile))

    def close(self, deadline: float) -> None:
        """End the open clips with what there is, leaving half of the time to write them."""
        self._work_until = deadline - seconds_until(deadline) / 2
        self._worker.submit(partial(self._finish_all, self._work_until))
        self._worker.close(deadline)

    def _take_turns(self) -> None:
        for clip in self._clips[:]:
            if self._work_until:
                return
            try:
                self._take_turn(clip)
            except Exception:
                log.exception("%s: the clip could not be made", clip.alarm.event.camera)
                self._forget(clip)

    def _take_turn(self, clip: _Clip) -> None:
        recoding = sum(other.track.is_recoding for other in self._clips)
        is_h264 = clip.pieces and clip.pieces[0].encoding.codec == "h264"
        if clip.track.is_recoding or is_h264 or recoding < _MOST_RECODING:
            clip.advance(time.monotonic() + _TURN_S)
        if clip.is_whole:
            self._finish(clip)
        elif clip.shows_alarm and not clip.previewed:
            clip.previewed = True
            clip.save(self._store, "-start.mp4", self._no_time)

    def _finish_all(self, deadline: float) -> None:
        # Those with little left go first and leave their time to the others.
        for clip in sorted(
            self._clips, key=lambda clip: (clip.track.is_recoding, len(clip.pieces))
        ):
            clip.stop_following()
            clip.advance(time.monotonic() + seconds_until(deadline) / len(self._clips))
            self._finish(clip)

    def _finish(self, clip: _Clip) -> None:
        self._forget(clip)
        clip.track.finish()
        clip.save(self._store, ".mp4", self._no_time)

    def _no_time(self) -> bool:
        return self._work_until is not None and time.monotonic() >= self._work_until

    def _forget(self, clip: _Clip) -> None:
        clip.stop_following()
        with suppress(ValueError):
            self._clips.remove(clip)


def _give_way() -> None:
    """Let detection have the cores first. Only Linux gives each thread a priority this way."""
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 5)
