"""The folder that `replay --out` writes for each recording."""

import csv
import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from monitor.capture.images import encode_jpeg
from monitor.outputs.console import clock, json_line
from monitor.outputs.overlay import Overlay
from monitor.outputs.video import VideoWriter
from monitor.pipeline import Analysis
from monitor.replay.course import Course, Point
from monitor.replay.outcome import Outcome
from monitor.replay.plan import name_of, readable
from monitor.replay.report import INDEX, REPORT, VIDEO, write_report

_SUMMARY = "summary.json"
# Slower footage, such as a lookout's frame a minute, is played at this rate.
_TIME_LAPSE_FPS = 5
_LONGEST_PAUSE_S = 2.0


def assign_folders(paths: list[Path], out: Path) -> list[Path]:
    """A folder each, named after the recording. Only its own earlier results are replaced."""
    # Windows and macOS take names that differ in case for the same.
    taken, folders = {INDEX}, []
    for path in paths:
        name = name_of(path).rstrip(". ") or "recording"
        choices = (out / (f"{name}-{number}" if number > 1 else name) for number in count(1))
        folders.append(
            next(f for f in choices if f.name.casefold() not in taken and _free(f, path))
        )
        taken.add(folders[-1].name.casefold())
    return folders


def holds_results(folder: Path) -> bool:
    return (folder / _SUMMARY).is_file() and (folder / "area.csv").is_file()


def _free(folder: Path, recording: Path) -> bool:
    if not folder.exists():
        return True
    try:
        return bool(
            json.loads((folder / _SUMMARY).read_bytes())["file"] == readable(recording.resolve())
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


@contextmanager
def open_results(outcome: Outcome, folder: Path) -> Iterator["Results"]:
    """Whatever stops the replay, the files are closed and the summary says how far it got."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in [*folder.glob("alarm-[0-9][0-9][0-9]*.jpg"), folder / VIDEO, folder / REPORT]:
        stale.unlink(missing_ok=True)
    _write_summary(outcome.to_dict() | {"verdict": "unread", "error": "not finished"}, folder)
    with ExitStack() as files:
        results = Results(outcome, folder, files)
        yield results
    write_report(outcome, results.course.points, folder)
    _write_summary(outcome.to_dict(), folder)


def _write_summary(summary: dict[str, object], folder: Path) -> None:
    (folder / _SUMMARY).write_text(json.dumps(summary, indent=2) + "\n")


class Results:
    def __init__(self, outcome: Outcome, folder: Path, files: ExitStack) -> None:
        job = outcome.job
        self.course = Course()
        self._outcome, self._folder = outcome, folder
        self._overlay = Overlay(job.name, job.settings)
        self._events = files.enter_context((folder / "events.jsonl").open("w"))
        table = (folder / "area.csv").open("w", encoding="utf-8", newline="")
        self._areas = csv.writer(files.enter_context(table))
        # With the prefix, no spreadsheet takes a zone's name for a formula.
        self._zones = list(job.settings.zones)
        self._areas.writerow(["time_s", "area", "state", *(f"area_{zone}" for zone in self._zones)])
        self._time_lapse = job.settings.fps < 1 / _LONGEST_PAUSE_S
        fps = _TIME_LAPSE_FPS if self._time_lapse else job.settings.fps
        self._video = files.enter_context(VideoWriter(folder / VIDEO, fps)) if job.video else None
        self._previous_s = self._played_s = 0.0

    def add(self, analysis: Analysis) -> None:
        time_s = analysis.frame.time_s
        zone_areas = (f"{analysis.zones[zone].area:.6f}" for zone in self._zones)
        self._areas.writerow([f"{time_s:.3f}", f"{analysis.area:.6f}", analysis.state, *zone_areas])
        self._overlay.remember(analysis)
        for event in analysis.events:
            print(json_line(self._outcome.event_fields(event)), file=self._events, flush=True)
        alarms = [event for event in analysis.events if event.type == "alarm"]
        video_s = 0.0
        if self._video or alarms:
            picture = self._overlay.draw(analysis, clock(time_s))
            if self._video:
                video_s = self._video.write(picture, self._play_time(time_s))
            for alarm in alarms:
                name = f"alarm-{len(self._outcome.snapshots) + 1:03}.jpg"
                (self._folder / name).write_bytes(encode_jpeg(picture))
                self._outcome.snapshots[alarm] = name
        self.course.add(Point(time_s, video_s, analysis.area))

    def _play_time(self, time_s: float) -> float:
        """Real time, but with gaps in the recording cut short."""
        if not self._time_lapse:
            self._played_s += min(time_s - self._previous_s, _LONGEST_PAUSE_S)
        self._previous_s = time_s
        return self._played_s
