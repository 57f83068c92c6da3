"""The running monitor: every camera, the workers that they share, and the outputs."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import tsdpc
from monitor.capture.frame import ArrayFrame
from monitor.cores import usable_cores
from monitor.errors import SettingsError, UserError
from monitor.live.camera import LiveCamera
from monitor.live.file_watch import FileWatch
from monitor.live.status import CameraStatus
from monitor.outputs.hub import Outputs
from monitor.pipeline import Pipeline
from monitor.redaction import keep_secret, redact
from monitor.settings.loading import load_settings
from monitor.settings.root import Settings

_log = logging.getLogger(__name__)

_TICK_S = 0.5
# A watchdog or a worker that has not moved for this long hangs.
_HANG_S = 30.0
_CAPTURE_EXIT_S = 0.5
_OVERLOAD_LOG_INTERVAL_S = 300.0


class Monitor:
    """Safe to use from any thread."""

    def __init__(
        self,
        settings: Settings,
        settings_path: Path | None = None,
        announce: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        """`announce` gets each event once it is stored. Edits to `settings_path` are followed."""
        keep_secret(settings)
        self.settings = settings
        self.settings_path = settings_path
        self.outputs = Outputs(settings, announce)
        self._settings_file = FileWatch(settings_path) if settings_path else None
        self._cameras: dict[str, LiveCamera] = {}
        self._workers = ThreadPoolExecutor(usable_cores(), thread_name_prefix="analysis")
        self._watchdog = threading.Thread(target=self._watch, name="watchdog", daemon=True)
        self._changing = threading.Lock()
        self._stopping = threading.Event()
        self._ticked_s = -float("inf")
        self._overload_logged_s = -float("inf")
        self._reload_error: str | None = None

    def start(self) -> None:
        _warm_up(self.settings)
        self.outputs.start()
        with self._changing:
            self._apply_cameras({})
        self._ticked_s = time.monotonic()
        self._watchdog.start()

    def stop(self) -> None:
        """Finish open clips and let go of everything, within a few seconds."""
        self._stopping.set()
        with self._changing:
            for camera in self._cameras.values():
                camera.stop()
        deadline_s = time.monotonic() + _CAPTURE_EXIT_S
        for camera in self._cameras.values():
            camera.capture.join(max(deadline_s - time.monotonic(), 0))
        self._workers.shutdown(wait=False, cancel_futures=True)
        self.outputs.close()

    def reload(self) -> None:
        """Read the settings file again. If it is unusable, raise and keep the present settings."""
        if self.settings_path is None:
            return
        with self._changing:
            if self._stopping.is_set():
                return
            try:
                self._apply(load_live_settings(self.settings_path))
            except UserError as error:
                self._reload_error = redact(f"The settings were not reloaded: {error}")
                _log.error("%s", self._reload_error)
                raise
            self._reload_error = None

    def statuses(self) -> dict[str, CameraStatus]:
        now_s = time.monotonic()
        return {name: camera.status(now_s) for name, camera in self._cameras.items()}

    @property
    def healthy(self) -> bool:
        """Whether the monitor itself works. A camera in fault leaves it healthy."""
        now_s = time.monotonic()
        waits_s = [camera.waiting_s(now_s) for camera in self._cameras.values()]
        return not self._stopping.is_set() and max([now_s - self._ticked_s, *waits_s]) < _HANG_S

    @property
    def problems(self) -> list[str]:
        """What the operator should know that is no single camera's fault."""
        return [problem for problem in (self._overload(), self._reload_error) if problem]

    def _apply(self, settings: Settings) -> None:
        before = self.settings
        keep_secret(settings)
        self.outputs.apply(settings)
        self.settings = settings
        self._apply_cameras(self._cameras)
        if settings != before:
            _log.info("The settings were reloaded")
        if settings.web.model_dump(exclude={"password"}) != before.web.model_dump(
            exclude={"password"}
        ):
            _log.warning("Changes under `web`, but for the password, take effect at the next start")

    def _apply_cameras(self, running: dict[str, LiveCamera]) -> None:
        for name in running.keys() - self.settings.cameras.keys():
            running[name].stop()
        cameras = {}
        for name, settings in self.settings.cameras.items():
            if name in running:
                running[name].apply(settings)
            cameras[name] = running.get(name) or LiveCamera(
                name, settings, self.outputs, self._workers
            )
        self._cameras = cameras

    def _watch(self) -> None:
        while not self._stopping.wait(_TICK_S):
            try:
                self._tick(time.monotonic())
            except UserError:
                pass  # a bad edit, which `reload` has reported
            except Exception:
                _log.exception("The watchdog failed")

    def _tick(self, now_s: float) -> None:
        for camera in self._cameras.values():
            camera.check(now_s)
        self._ticked_s = now_s
        if now_s - self._overload_logged_s > _OVERLOAD_LOG_INTERVAL_S and (
            text := self._overload()
        ):
            self._overload_logged_s = now_s
            _log.warning("%s", text)
        if self._settings_file and self._settings_file.changed():
            self.reload()

    def _overload(self) -> str | None:
        rates = [status.fps for status in self.statuses().values() if status.overloaded]
        if not rates:
            return None
        return (
            f"The computer is overloaded: {len(rates)} of {len(self._cameras)} cameras are "
            f"analysed at only {sum(rates) / len(rates):.1f} frames a second. Use the cameras' "
            "sub-streams, or key_frames_only"
        )


def load_live_settings(path: Path) -> Settings:
    """An emptied file is valid YAML, but reloading it would end every watch and every alarm."""
    settings = load_settings(path)
    if not settings.cameras:
        raise SettingsError(f"{path}: no cameras; add one under `cameras`")
    return settings


def _warm_up(settings: Settings) -> None:
    """Load the network and compile the kernels now, and not while a camera waits."""
    tsdpc.warm_up()
    noise = np.random.default_rng(0).integers(0, 256, (90, 160, 3), np.uint8)
    by_profile = {camera.detection.profile: camera for camera in settings.cameras.values()}
    for camera in by_profile.values():
        Pipeline("", camera).process(ArrayFrame(noise, 0.0))
