"""Replaying labelled clips to score them."""

from collections.abc import Iterable
from pathlib import Path

from monitor.capture.frame import Frame
from monitor.capture.recordings import open_recording
from monitor.detection.detector import Detector
from monitor.evaluation.clip_list import LabelledClip
from monitor.evaluation.contact_sheet import TILE_SIDE
from monitor.evaluation.scoring import ClipScore
from monitor.outputs.console import clock
from monitor.outputs.overlay import Overlay
from monitor.pipeline import Pipeline
from monitor.settings.analysis import AnalysisSettings


def sampled_frames(path: Path, settings: AnalysisSettings) -> Iterable[Frame]:
    return open_recording(path, settings.fps).frames()


def score_clip(
    clip: LabelledClip,
    frames: Iterable[Frame],
    settings: AnalysisSettings,
    detector: Detector | None = None,
) -> ClipScore:
    score = ClipScore(clip)
    pipeline = Pipeline(clip.file.stem, settings, detector=detector)
    overlay = Overlay(clip.file.stem, settings, TILE_SIDE)
    telling = None  # the analysis that shows best what went wrong
    for frame in frames:
        analysis = pipeline.process(frame)
        overlay.remember(analysis)
        begun = frame.time_s >= (clip.onset_s or 0)
        if not score.false_alarms:
            telling = analysis if begun and analysis.area >= score.peak_area else telling
        for alarm in (event for event in analysis.events if event.type == "alarm"):
            score.add_alarm(alarm)
            if score.false_alarms == [alarm]:
                score.picture = overlay.draw(analysis, f"FALSE {clock(frame.time_s)}")
        score.peak_area = max(score.peak_area, analysis.area * begun)
        score.fault = score.fault or analysis.fault
        score.duration_s = frame.time_s
    if score.picture is None and score.missed and telling:
        score.picture = overlay.draw(telling, f"MISSED {clock(telling.frame.time_s)}")
    return score
