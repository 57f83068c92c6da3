"""How things stand now: for the page, for a health check and for Prometheus."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Response, WebSocket, WebSocketDisconnect

from monitor.live.monitor import Monitor
from monitor.live.status import CameraStatus
from monitor.outputs.incidents import MAX_SNOOZE_S
from monitor.outputs.metrics import CONTENT_TYPE
from monitor.redaction import redact
from monitor.settings.root import CameraSettings
from monitor.web.dependencies import Camera, Running

HEALTH_PATH = "/healthz"
_UPDATE_S = 0.4

router = APIRouter()


@router.get(HEALTH_PATH)
def health(monitor: Running, response: Response) -> dict[str, str]:
    """It needs no password, so it names no camera."""
    if not monitor.healthy:
        response.status_code = 503
        return {"status": "stalled"}
    blind = any(camera.fault for camera in monitor.statuses().values())
    return {"status": "degraded" if blind or _problems(monitor) else "ok"}


@router.get("/metrics", response_class=Response)
def metrics(monitor: Running) -> Response:
    return Response(monitor.outputs.metrics(), media_type=CONTENT_TYPE)


@router.get("/api/status")
def status(monitor: Running) -> dict[str, Any]:
    settings, snoozes = monitor.settings.cameras, monitor.outputs.snoozes()
    return {
        "time": time.time(),
        "cameras": [
            _camera(name, camera, settings[name], snoozes.get(name))
            for name, camera in monitor.statuses().items()
            if name in settings  # a reload may fall between the two readings
        ],
        "open_events": [stored.to_dict() for stored in monitor.outputs.open_events()],
        "problems": _problems(monitor),
        "password": monitor.settings.web.password is not None,
    }


@router.websocket("/api/live")
async def live(socket: WebSocket, monitor: Running) -> None:
    """Each status waits for the reply to the last, so a slow link never queues old ones."""
    await socket.accept()
    with suppress(WebSocketDisconnect, HTTPException):
        while True:
            socket.app.state.access.require(socket)  # the password may have changed
            await socket.send_json(status(monitor))
            if (await socket.receive())["type"] == "websocket.disconnect":
                return
            await asyncio.sleep(_UPDATE_S)


@router.put("/api/snooze", status_code=204)
def snooze(
    camera: Camera,
    monitor: Running,
    seconds: Annotated[float, Body(embed=True, ge=0, le=MAX_SNOOZE_S)],
) -> None:
    """Hold back the camera's notifications for a time. Zero wakes it."""
    monitor.outputs.snooze(camera.name, seconds)


def _camera(
    name: str, camera: CameraStatus, settings: CameraSettings, snoozed_until: datetime | None
) -> dict[str, Any]:
    analysis = camera.analysis
    return {
        "name": name,
        "state": camera.state,
        "fault": camera.fault and redact(camera.fault),
        "area": analysis and round(analysis.area, 6),
        "size": analysis and analysis.frame.size,
        "age_s": camera.age_s and round(camera.age_s, 1),
        "fps": round(camera.fps, 3),
        "overloaded": camera.overloaded,
        "snoozed_until": snoozed_until and snoozed_until.isoformat(timespec="seconds"),
        "zones": [
            {
                "name": zone,
                "level": camera.zones[zone].level,
                "area": round(camera.zones[zone].area, 6),
                "warning_area": alerts.warning_threshold,
                "alarm_area": alerts.alarm_area,
            }
            for zone, alerts in settings.zone_alerts.items()
            if zone in camera.zones
        ],
    }


def _problems(monitor: Monitor) -> list[str]:
    outputs = monitor.outputs
    problems = [
        None if monitor.healthy else "The monitor has stalled, and is not watching",
        *monitor.problems,
        outputs.storage_fault,
        *(
            f"Cannot notify {name}: {delivery.problem}"
            for name, delivery in outputs.delivery_status().items()
            if delivery.problem
        ),
    ]
    return [redact(problem) for problem in problems if problem]
