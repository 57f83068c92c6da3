"""Smoke area over time in a bounded number of points, however long the recording."""

from typing import NamedTuple

_MOST_POINTS = 2000


class Point(NamedTuple):
    time_s: float
    video_s: float  # where the overlay video shows it
    area: float


class Course:
    """Keeps the peak of each run of frames, and doubles the runs whenever it is full."""

    def __init__(self) -> None:
        self.points: list[Point] = []
        self._run = 1
        self._in_run = 0

    def add(self, point: Point) -> None:
        if self._in_run == 0:
            if len(self.points) == _MOST_POINTS:
                self.points = list(map(_peak, self.points[::2], self.points[1::2]))
                self._run *= 2
            self.points.append(point)
        else:
            self.points[-1] = _peak(self.points[-1], point)
        self._in_run = (self._in_run + 1) % self._run


def _peak(earlier: Point, later: Point) -> Point:
    return later if later.area > earlier.area else earlier
