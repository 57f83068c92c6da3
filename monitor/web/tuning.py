"""A camera's area history, and its zones and thresholds: read, tried out and saved."""

import threading
import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from monitor.settings.analysis import WHOLE_VIEW, AlertSettings, AnalysisSettings, DetectionSettings
from monitor.settings.tuning import Tuning, revision, save_tuning
from monitor.web.dependencies import Camera, Running, Zone
from monitor.web.what_if import as_arrays, replay_levels

_HOUR_S = 3600
_LONGEST_HISTORY_S = 31 * 24 * _HOUR_S
_LONGEST_WHAT_IF_S = 24 * _HOUR_S

router = APIRouter(prefix="/api")
_saving = threading.Lock()
_replaying = threading.Lock()


@router.get("/history")
def history(
    camera: Camera,
    monitor: Running,
    zone: Zone,
    seconds: Annotated[float, Query(ge=1, le=_LONGEST_HISTORY_S)] = 600,
    points: Annotated[int, Query(ge=1, le=2000)] = 600,
) -> dict[str, Any]:
    """The largest smoke area in each step of the last `seconds`; null where nothing was seen."""
    # Steps keep their place from one request to the next, so that the curve does not shimmer.
    step_s = max(seconds / points, 1)
    until = (time.time() // step_s + 1) * step_s
    since = until - seconds
    peaks = monitor.outputs.history.peaks(camera.name, zone, since, until, points)
    return {"since": since, "until": until, "fps": camera.settings.fps, "points": peaks}


@router.get("/tuning")
def tuning(camera: Camera, monitor: Running) -> dict[str, Any]:
    profile = DetectionSettings(profile=camera.settings.detection.profile)
    return {
        "tuning": Tuning.of(camera.settings).stated(),
        "defaults": AnalysisSettings(detection=profile).zone_alerts[WHOLE_VIEW],
        "revision": revision(camera.settings),
        "file": monitor.settings_path and monitor.settings_path.name,
    }


@router.patch("/tuning", status_code=204)
def save(camera: Camera, monitor: Running, tuning: Tuning, revision: str | None = None) -> None:
    """Write to the settings file, and take the new settings from there."""
    if monitor.settings_path is None:
        raise HTTPException(409, "the monitor was started without a settings file")
    with _saving:
        save_tuning(monitor.settings_path, camera.name, tuning, revision)
        monitor.reload()


@router.post("/what-if")
def what_if(
    camera: Camera,
    monitor: Running,
    alerts: AlertSettings,
    zone: Zone,
    seconds: Annotated[float, Query(ge=1, le=_LONGEST_WHAT_IF_S)] = 600,
) -> dict[str, Any]:
    """The levels that the zone's recent areas give under the saved and the proposed thresholds."""
    saved = camera.settings.zone_alerts[zone]
    proposed = saved.overridden_by(alerts)
    if proposed.warning_threshold > proposed.alarm_area:
        raise HTTPException(422, "warning_area is above alarm_area")
    now = time.time()
    starts = range(int(now - seconds), int(now) + 1, _HOUR_S)
    with _replaying:
        recorded = as_arrays(
            monitor.outputs.history.samples(camera.name, zone, start, start + _HOUR_S)
            for start in starts
        )
        before, all_before = replay_levels(*recorded, saved)
        after, all_after = replay_levels(*recorded, proposed)
    return {"saved": before, "proposed": after, "thinned": not (all_before and all_after)}
