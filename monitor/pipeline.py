"""The journey of a frame. Live and replay share it; it does no I/O and reads no clock."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from monitor.alerts.camera import CameraAlerts, ZoneStatus
from monitor.alerts.events import Event, State
from monitor.alerts.levels import Level
from monitor.arrays import Evidence, Mask, Picture
from monitor.capture.frame import Frame
from monitor.detection.detector import Detector
from monitor.detection.picture_check import PictureCheck
from monitor.settings.analysis import AnalysisSettings


@dataclass(frozen=True)
class Analysis:
    """What one sampled frame showed. The arrays are at the analysis size."""

    frame: Frame
    picture: Picture
    evidence: Evidence
    mask: Mask  # smoke in watched zones, less the ignored ones
    area: float
    state: State
    fault: str | None
    zones: dict[str, ZoneStatus]
    events: list[Event]
    trouble: str | None = None  # why the picture is unusable, even before that is a fault


class Pipeline:
    """One camera's detector and alert state. Use it from one thread at a time."""

    def __init__(
        self,
        camera: str,
        settings: AnalysisSettings,
        levels: Mapping[str, Level] | None = None,
        detector: Detector | None = None,
    ) -> None:
        self.alerts = CameraAlerts(camera, settings, levels)
        self._detector = detector or Detector(settings.detection)
        self._picture_check = PictureCheck()

    def reconfigure(self, settings: AnalysisSettings) -> None:
        """Take new settings without forgetting alarms, faults or the background."""
        self.alerts = self.alerts.with_settings(settings)
        if settings.detection.profile == self._detector.settings.profile:
            self._detector.settings = settings.detection
        else:
            self._detector = Detector(settings.detection)

    def process(self, frame: Frame) -> Analysis:
        alerts, time_s = self.alerts, frame.time_s
        picture = frame.rgb(self._detector.analysis_size(frame.size))
        detection = self._detector.detect(picture, time_s, smoke_confirmed=alerts.smoky)
        view = self._picture_check.update(picture, time_s)
        events = alerts.update(detection.mask, detection.evidence, time_s, obscured=view.obscured)
        filled_with_smoke = view.could_be_smoke and alerts.state == "alarm"
        events += alerts.set_fault(None if filled_with_smoke else view.fault, time_s)
        mask = alerts.watched(detection.mask)
        return Analysis(
            frame=frame,
            picture=picture,
            evidence=detection.evidence,
            mask=mask,
            area=int(np.count_nonzero(mask)) / mask.size,
            state=alerts.state,
            fault=alerts.fault,
            zones=alerts.zones,
            events=events,
            trouble=view.trouble,
        )
