"""Live pictures. One is drawn only when a browser asks for it, and once for all who ask."""

import asyncio
import secrets
import time
from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from monitor.capture.frame import ArrayFrame, fit_within
from monitor.capture.images import encode_jpeg
from monitor.live.monitor import Monitor
from monitor.live.status import CameraStatus
from monitor.outputs.overlay import draw_mask
from monitor.pipeline import Analysis
from monitor.settings.root import MAX_CAMERAS
from monitor.web.dependencies import Camera, Running

# Few sizes, so that browsers of about the same width share their pictures.
_LONG_SIDES = (320, 480, 640, 960, 1280, 1920)
_JPEG_QUALITY = 80
_OLD_S = 10
# However many browsers look, drawing takes no more than this share of one core.
_CORE_SHARE = 0.2


class Wanted(BaseModel):
    camera: str
    size: int = Field(640, gt=0)
    mask: bool = True
    after: str | None = None  # the id of the picture that the browser already has


class Pictures:
    def __init__(self) -> None:
        self._latest: dict[tuple[str, int, bool], tuple[str, bytes]] = {}
        self._turn = asyncio.Lock()
        self._rest_until = 0.0

    def routes(self) -> APIRouter:
        router = APIRouter()

        @router.get("/api/picture", response_class=Response)
        async def picture(
            camera: Camera,
            monitor: Running,
            size: Annotated[int, Query(gt=0)] = 640,
            mask: bool = True,
        ) -> Response:
            """The latest analysed frame as a JPEG, with the smoke mask drawn in."""
            made = await self._make([Wanted(camera=camera.name, size=size, mask=mask)], monitor)
            # A dashboard that shows only this picture would pass an old one off as live.
            if not made or _is_old(monitor.statuses().get(camera.name), camera.settings.fps):
                raise HTTPException(503, "the camera gives no picture at present")
            return Response(made[0][1], media_type="image/jpeg")

        @router.post("/api/pictures", response_class=Response)
        async def pictures(
            wanted: Annotated[list[Wanted], Body(max_length=MAX_CAMERAS)], monitor: Running
        ) -> Response:
            """A whole wall in one request: a part for each camera that has a newer picture."""
            made = await self._make(wanted, monitor)
            return _multipart(made) if made else Response(status_code=204)

        return router

    async def _make(self, wanted: list[Wanted], monitor: Monitor) -> dict[int, tuple[str, bytes]]:
        async with self._turn:
            await asyncio.sleep(self._rest_until - time.monotonic())
            return await run_in_threadpool(self._draw_new, wanted, monitor.statuses())

    def _draw_new(
        self, wanted: list[Wanted], cameras: Mapping[str, CameraStatus]
    ) -> dict[int, tuple[str, bytes]]:
        started_s = time.thread_time()
        self._latest = {key: made for key, made in self._latest.items() if key[0] in cameras}
        made = {}
        for index, want in enumerate(wanted):
            analysis = cameras[want.camera].analysis if want.camera in cameras else None
            if analysis is None:
                continue
            side = next((side for side in _LONG_SIDES if side >= want.size), _LONG_SIDES[-1])
            key = want.camera, side, want.mask
            picture_id = f"{analysis.frame.time_s:.4f}-{side}-{want.mask:d}"
            if picture_id == want.after:
                continue
            if key not in self._latest or self._latest[key][0] != picture_id:
                self._latest[key] = picture_id, _jpeg(analysis, side, want.mask)
            made[index] = self._latest[key]
        spent_s = time.thread_time() - started_s
        self._rest_until = time.monotonic() + spent_s * (1 / _CORE_SHARE - 1)
        return made


def _is_old(camera: CameraStatus | None, fps: float) -> bool:
    return camera is None or camera.age_s is None or camera.age_s > _OLD_S + 2 / fps


def _jpeg(analysis: Analysis, side: int, mask: bool) -> bytes:
    size = fit_within(analysis.frame.size, side)
    # The analysed picture is converted already, and is large enough for a tile.
    small = size[0] <= analysis.picture.shape[1]
    picture = (ArrayFrame(analysis.picture, 0) if small else analysis.frame).rgb(size)
    return encode_jpeg(draw_mask(picture, analysis.mask) if mask else picture, _JPEG_QUALITY)


def _multipart(pictures: dict[int, tuple[str, bytes]]) -> Response:
    """Form data, which browsers take apart natively. Parts are named by place in the request."""
    boundary = secrets.token_hex(16)
    body = []
    for index, (picture_id, jpeg) in pictures.items():
        head = (
            f'--{boundary}\r\nContent-Disposition: form-data; name="{index}"; '
            f'filename="{picture_id}"\r\nContent-Type: image/jpeg\r\n\r\n'
        )
        body += [head.encode(), jpeg, b"\r\n"]
    body.append(f"--{boundary}--\r\n".encode())
    return Response(b"".join(body), media_type=f"multipart/form-data; boundary={boundary}")
