"""What routes ask for: the running monitor, one of its cameras, and a zone of that."""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, HTTPException
from starlette.requests import HTTPConnection

from monitor.live.monitor import Monitor
from monitor.settings.analysis import WHOLE_VIEW
from monitor.settings.root import CameraSettings


@dataclass(frozen=True)
class NamedCamera:
    name: str
    settings: CameraSettings


async def _monitor(connection: HTTPConnection) -> Monitor:
    return cast(Monitor, connection.app.state.monitor)


Running = Annotated[Monitor, Depends(_monitor)]


async def _camera(camera: str, monitor: Running) -> NamedCamera:
    """The name comes in the query, since names may hold slashes and dots."""
    settings = monitor.settings.cameras.get(camera)
    if settings is None:
        raise HTTPException(404, "there is no camera of that name")
    return NamedCamera(camera, settings)


Camera = Annotated[NamedCamera, Depends(_camera)]


async def _zone(camera: Camera, zone: str = WHOLE_VIEW) -> str:
    watched = camera.settings.zone_alerts
    if zone not in watched:
        raise HTTPException(404, f"the camera has no zone of that name, only {', '.join(watched)}")
    return zone


Zone = Annotated[str, Depends(_zone)]
