"""What the outputs remember of one camera."""

from datetime import datetime

from monitor.capture.images import encode_jpeg
from monitor.outputs.overlay import Overlay
from monitor.pipeline import Analysis
from monitor.settings.analysis import AnalysisSettings
from monitor.store.footage import Footage


class CameraView:
    def __init__(self, name: str, settings: AnalysisSettings) -> None:
        self.settings = settings
        self.footage = Footage()
        self.latest: Analysis | None = None  # None until the camera is seen, and while it is lost
        self.name = name
        self._overlay = Overlay(name, settings)

    def apply(self, settings: AnalysisSettings, clip_before_s: float) -> None:
        if settings != self.settings:
            self.settings, self._overlay = settings, Overlay(self.name, settings)
        self.footage.configure(clip_before_s, settings.fps)

    def take(self, analysis: Analysis) -> None:
        self._overlay.remember(analysis)
        self.footage.add_frame(analysis.frame)

    def snapshot(self, analysis: Analysis, when: datetime) -> bytes:
        return encode_jpeg(self._overlay.draw(analysis, f"{when:%Y-%m-%d %H:%M:%S}"))
