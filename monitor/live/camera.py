"""One watched camera: its capture thread, its turns at the workers, and its watchdog."""

import logging
import threading
import time
from concurrent.futures import Executor
from functools import partial

from monitor.capture.cameras import open_camera
from monitor.capture.live_source import Arrival
from monitor.capture.reader import CaptureThread
from monitor.capture.stream import NO_SOUND_PICTURE
from monitor.live.pace import Pace
from monitor.live.status import CameraStatus
from monitor.outputs.hub import Outputs
from monitor.pipeline import Analysis, Pipeline
from monitor.redaction import redact
from monitor.settings.root import CameraSettings

_log = logging.getLogger(__name__)

# A reconnect quicker than this bothers nobody. With the read timeout it stays under 15 s.
OUTAGE_GRACE_S = 7.0
# The watchdog's own limit, which needs nothing of the capture thread.
LONGEST_BLINDNESS_S = 12.0
# An older picture no longer shows that the view is clear.
_FRESH_S = 5.0


class LiveCamera:
    """Asks the workers for one turn at a time, so their queue serves all cameras in rotation."""

    def __init__(
        self, name: str, settings: CameraSettings, outputs: Outputs, workers: Executor
    ) -> None:
        self._name = name
        self._settings = settings
        self._outputs = outputs
        self._workers = workers
        self._pipeline = Pipeline(name, settings, outputs.open_levels(name))
        if (state := self._pipeline.alerts.state) != "clear":
            _log.warning("%s: the %s from the last run stands until the view is clear", name, state)
        self._pipeline_lock = threading.Lock()
        self._pace = Pace(settings.fps)
        self._analysis: Analysis | None = None
        self._analysis_error: str | None = None
        self._announced: set[str] = set()
        self._arrival: Arrival | None = None
        self._arrived_s = -float("inf")
        self._queued_s: float | None = None
        self._stopped = False
        self._connect()

    def apply(self, settings: CameraSettings) -> None:
        """Take new settings. Warnings and alarms stay, and so does the connection if it can."""
        before = self._settings
        # Equal settings can differ in which keys are left to the profile.
        if settings == before and (settings.fps, settings.zone_alerts) == (
            before.fps,
            before.zone_alerts,
        ):
            return
        with self._pipeline_lock:
            self._settings = settings
            self._pipeline.reconfigure(settings)
            self._pace = Pace(settings.fps)
        if not settings.same_connection(before) or settings.fps != before.fps:
            self.capture.stop()
            self._connect()

    def stop(self) -> None:
        """No event follows this call."""
        self.capture.stop()
        self._stopped = True

    def waiting_s(self, now_s: float) -> float:
        """For how long the camera has been waiting for a worker to finish with its frame."""
        queued_s = self._queued_s
        return 0.0 if queued_s is None else now_s - queued_s

    def status(self, now_s: float) -> CameraStatus:
        alerts, analysis = self._pipeline.alerts, self._analysis
        age_s = now_s - analysis.frame.time_s if analysis else None
        fresh = age_s is not None and age_s < _FRESH_S + 2 * self._pace.interval_s
        sees = fresh and analysis is not None and not (analysis.trouble or self.capture.outage)
        unsure = alerts.state == "clear" and not sees
        return CameraStatus(
            state="connecting" if unsure else alerts.state,
            fault=alerts.fault,
            zones=alerts.zones,
            analysis=analysis,
            age_s=age_s,
            fps=self._pace.fps(now_s),
            overloaded=self._pace.overloaded and fresh,
            reconnects=self.capture.reconnects,
        )

    def check(self, now_s: float) -> None:
        """Raise a fault if pictures have stopped. The next analysed one ends it."""
        locked = self._pipeline_lock.acquire(blocking=False)
        try:
            # A worker that holds the lock is about to deliver a picture, unless it hangs.
            if locked or self.waiting_s(now_s) > LONGEST_BLINDNESS_S:
                self._announce(self._why_blind(now_s), now_s)
        finally:
            if locked:
                self._pipeline_lock.release()

    def _announce(self, cause: str | None, now_s: float) -> None:
        # Attempts that fail in two ways by turns are still one outage.
        if cause and cause not in self._announced:
            self._announced.add(cause)
            self._outputs.events(self._pipeline.alerts.set_fault(redact(cause), now_s))

    def _why_blind(self, now_s: float) -> str | None:
        outage = self.capture.outage
        if outage and now_s - outage.since_s > OUTAGE_GRACE_S:
            return outage.cause
        if now_s < self._picture_expected_s + LONGEST_BLINDNESS_S:
            return None
        if outage:
            return outage.cause
        if self._analysis_error:
            return self._analysis_error
        if self.waiting_s(now_s) > LONGEST_BLINDNESS_S / 2:
            return "analysis has stopped: the computer is too busy"
        if self._announced:
            return None  # reconnected, and waiting for a key frame
        if now_s - self._arrived_s < _FRESH_S:
            return NO_SOUND_PICTURE
        return f"no picture from {self._settings.address}"

    def _connect(self) -> None:
        on_packet = partial(self._outputs.packet, self._name)
        source = open_camera(self._settings, self._settings.fps, on_packet)
        self._picture_expected_s = time.monotonic()
        self.capture = CaptureThread(self._name, source, self._arrived)
        self.capture.start()

    def _arrived(self, arrival: Arrival) -> None:
        self._arrival, self._arrived_s = arrival, time.monotonic()
        # A camera that is back after a fault need not wait out a long interval to say so.
        due = self._arrived_s >= self._pace.due_s or bool(self._announced)
        if due and self._queued_s is None:
            self._queued_s = self._arrived_s
            self._workers.submit(self._take_turn)

    def _take_turn(self) -> None:
        try:
            with self._pipeline_lock:
                self._analyse_newest()
        except Exception as error:
            cause = f"analysis failed ({type(error).__name__}); see the log"
            if cause != self._analysis_error:
                _log.exception("%s: analysis failed", self._name)
            self._analysis_error = cause
        finally:
            self._queued_s = None

    def _analyse_newest(self) -> None:
        frame = self._arrival.newest_frame() if self._arrival else None
        if frame is None:
            return
        analysis = self._pipeline.process(frame)
        if self._stopped:
            return
        now_s = time.monotonic()
        self._outputs.analysis(self._name, analysis, now_s - frame.time_s)
        self._pace.analysed(frame.time_s, self.waiting_s(now_s))
        self._picture_expected_s = now_s + 2 * self._pace.interval_s
        self._analysis, self._analysis_error = analysis, None
        self._announced.clear()
