"""Smoke area over time, per camera and zone: one small row a minute."""

import math
import threading
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from monitor.store.store import Store

_SLOTS = 300  # per minute: one for each frame at the default rate
_SLOT_S = 60 / _SLOTS
# Up to this span, peaks are drawn from the slots; beyond it, from each minute's peak.
_LONGEST_FINE_S = 4 * 3600
_MOST_POINTS = 10_000

Minute = NDArray[np.float32]  # the area in each slot; NaN where no frame was analysed
Key = tuple[str, str, int]  # camera, zone, minutes since 1970


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._unsaved: dict[Key, Minute] = {}
        self._saving: dict[Key, Minute] = {}

    def add(self, camera: str, zone: str, unix_s: float, area: float) -> None:
        """Note an area. This touches memory only."""
        minute, slot = divmod(int(unix_s / _SLOT_S), _SLOTS)
        with self._lock:
            areas = self._unsaved.get((camera, zone, minute))
            if areas is None:
                areas = self._unsaved[camera, zone, minute] = np.full(_SLOTS, np.nan, np.float32)
            if not areas[slot] >= area:
                areas[slot] = area

    def save(self) -> None:
        """Write what is new. While the disk fails it is dropped, leaving the room to events."""
        with self._lock:
            self._saving, self._unsaved = self._unsaved, {}
        if not self._store.writer.problem:
            self._store.writer.flush()
            rows = [(key, self._with_saved(key, areas)) for key, areas in self._saving.items()]
            with self._store.writer.transaction():
                for key, areas in rows:
                    self._store.writer.write(
                        "INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?)",
                        *key,
                        float(np.nanmax(areas)),
                        self._store.clock.now(),
                        zlib.compress(areas.astype("<f2").tobytes()),
                    )
            self._store.writer.flush()
        self._saving = {}

    def samples(
        self, camera: str, zone: str, since: float, until: float
    ) -> list[tuple[float, float]]:
        """Each analysed frame's (Unix time, area), to a fifth of a second."""
        times, areas = self._slots(camera, zone, since, until)
        return list(zip(times.round(1).tolist(), areas.tolist(), strict=True))

    def peaks(
        self, camera: str, zone: str, since: float, until: float, points: int = 600
    ) -> list[tuple[float, float | None]]:
        """At most `points` even steps: each one's start, and its largest area if it was watched."""
        if until <= since:
            return []
        fine = until - since <= _LONGEST_FINE_S
        times, areas = (self._slots if fine else self._minute_peaks)(camera, zone, since, until)
        # A step shorter than the data's own would show gaps where there were none.
        steps = max(1, min(points, _MOST_POINTS, int((until - since) / (1 if fine else 60))))
        step_s = (until - since) / steps
        peaks = np.full(steps, np.nan)
        np.fmax.at(peaks, ((times - since) / step_s).astype(int).clip(0, steps - 1), areas)
        return [
            (round(since + index * step_s, 1), None if math.isnan(peak) else round(peak, 6))
            for index, peak in enumerate(peaks.tolist())
        ]

    def _slots(
        self, camera: str, zone: str, since: float, until: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        minutes = self._in_memory(camera, zone)
        minutes += [(m, _unpack(a)) for m, a in self._rows("areas", camera, zone, since, until)]
        merged: dict[int, Minute] = {}
        for minute, slots in minutes:
            merged[minute] = np.fmax(merged[minute], slots) if minute in merged else slots
        order = sorted(merged)
        times = (60.0 * np.array(order)[:, None] + _SLOT_S * np.arange(_SLOTS)).ravel()
        areas = np.array([merged[minute] for minute in order], np.float64).ravel()
        wanted = ~np.isnan(areas) & (times > since - _SLOT_S) & (times <= until)
        return times[wanted], areas[wanted]

    def _minute_peaks(
        self, camera: str, zone: str, since: float, until: float
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        rows = [(minute, np.nanmax(areas)) for minute, areas in self._in_memory(camera, zone)]
        rows += self._rows("peak", camera, zone, since, until)
        minutes, peaks = np.array(rows, np.float64).reshape(-1, 2).T
        wanted = (minutes >= since // 60) & (minutes <= until // 60)
        return 60 * minutes[wanted], peaks[wanted]

    def _in_memory(self, camera: str, zone: str) -> list[tuple[int, Minute]]:
        with self._lock:
            recent = [*self._saving.items(), *self._unsaved.items()]
            return [(key[2], areas.copy()) for key, areas in recent if key[:2] == (camera, zone)]

    def _rows(self, column: str, camera: str, zone: str, since: float, until: float) -> list[Any]:
        return self._store.query(
            f"SELECT minute, {column} FROM history "
            "WHERE camera = ? AND zone = ? AND minute BETWEEN ? AND ?",
            (camera, zone, since // 60, until // 60),
        )

    def _with_saved(self, key: Key, areas: Minute) -> Minute:
        """A minute comes up again after each save within it, a restart, or a clock set back."""
        camera, zone, minute = key
        for _, saved in self._rows("areas", camera, zone, 60 * minute, 60 * minute):
            areas = np.fmax(areas, _unpack(saved))
        return areas


def _unpack(packed: bytes) -> Minute:
    return np.frombuffer(zlib.decompress(packed), "<f2").astype(np.float32)
