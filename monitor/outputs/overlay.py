"""What the monitor saw, drawn over the picture."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from monitor.alerts.events import State
from monitor.arrays import Mask, Picture
from monitor.capture.frame import fit_within
from monitor.outputs.console import percent
from monitor.outputs.lettering import Colour, write
from monitor.pipeline import Analysis
from monitor.settings.analysis import AnalysisSettings

STATE_COLOURS: dict[State, Colour] = {
    "clear": (22, 128, 78),
    "warning": (196, 118, 0),
    "alarm": (214, 32, 40),
    "fault": (116, 78, 200),
}
_SMOKE: Colour = (255, 72, 40)
_OUTLINE: Colour = (255, 214, 64)
_WATCHED: Colour = (90, 200, 255)
_IGNORED: Colour = (190, 190, 190)
_WHITE: Colour = (255, 255, 255)
_TINT = 0.35
_STRIP_FRAMES = 300
# Below this the lettering would not be legible, so small pictures are enlarged.
_SHORTEST_LONG_SIDE = 480


def draw_mask(picture: Picture, mask: Mask) -> Picture:
    """A copy of `picture` with the smoke tinted and outlined. The mask may be of any size."""
    canvas = picture.copy()
    if not mask.any():
        return canvas
    smooth = cv2.resize(mask.view(np.uint8) * np.uint8(255), canvas.shape[1::-1])
    inside = cv2.threshold(smooth, 127, 255, cv2.THRESH_BINARY)[1]
    left, top, width, height = cv2.boundingRect(inside)
    if width:
        box = np.s_[top : top + height, left : left + width]
        tinting = np.column_stack([np.eye(3) * (1 - _TINT), np.array(_SMOKE) * _TINT])
        cv2.copyTo(cv2.transform(canvas[box], tinting), inside[box], canvas[box])
        outlines = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.polylines(canvas, outlines, True, _OUTLINE, 1 + max(canvas.shape) // 900, cv2.LINE_AA)
    return canvas


class Overlay:
    """One camera's overlay. `remember` every analysis; `draw` only those that somebody wants."""

    def __init__(self, camera: str, settings: AnalysisSettings, longest_side: int = 1280) -> None:
        self._camera = camera
        self._settings = settings
        self._longest_side = longest_side
        self._threshold = min(alerts.alarm_area for alerts in settings.zone_alerts.values())
        self._areas: deque[float] = deque(maxlen=_STRIP_FRAMES)

    def remember(self, analysis: Analysis) -> None:
        self._areas.append(analysis.area)

    def draw(self, analysis: Analysis, caption: str = "") -> Picture:
        """Mask, zones, state, area and its recent course. `caption` is usually the time."""
        width, height = analysis.frame.size
        zoom = -(-_SHORTEST_LONG_SIDE // max(width, height))
        size = fit_within((width * zoom, height * zoom), self._longest_side)
        canvas = draw_mask(analysis.frame.rgb(size), analysis.mask)
        text_size = max(size[0] // 44, 10)
        for name, polygon in self._settings.ignore.items():
            _draw_zone(canvas, f"{name} (ignored)", polygon, _IGNORED, text_size)
        for name, zone in self._settings.zones.items():
            _draw_zone(canvas, name, zone.polygon, _WATCHED, text_size)
        self._draw_banner(canvas, analysis, caption, text_size)
        self._draw_strip(canvas, text_size)
        return canvas

    def _draw_banner(self, canvas: Picture, analysis: Analysis, caption: str, size: int) -> None:
        banner, baseline = canvas[: size * 2], round(size * 1.35)
        banner >>= 2
        banner[:, : size * 7] = STATE_COLOURS[analysis.state]
        write(banner, analysis.state.upper(), (round(size * 3.5), baseline), size, align=0.5)
        facts = f"smoke {percent(analysis.area)}   {caption}".rstrip()
        used = write(banner, facts, (banner.shape[1] - size // 2, baseline), size, align=1)
        write(banner[:, : -used - size], self._camera, (round(size * 7.6), baseline), size)
        if analysis.fault:
            below = canvas[size * 2 : size * 4]
            below[:] = STATE_COLOURS["fault"]
            write(below, analysis.fault, (size // 2, baseline), size)

    def _draw_strip(self, canvas: Picture, size: int) -> None:
        """Recent areas, newest on the right, against the alarm threshold."""
        strip = canvas[-size * 4 : -size // 2, -size * 13 : -size // 2]
        areas = np.array(self._areas.copy())
        if not strip.size or not areas.size:
            return
        strip >>= 2
        right, bottom = strip.shape[1] - 1, strip.shape[0] - 2
        pixels_per_area = (bottom - 2) / max(areas.max(), 2 * self._threshold)
        xs = right - np.arange(len(areas))[::-1] * right / (_STRIP_FRAMES - 1)
        curve = np.column_stack([xs, bottom - areas * pixels_per_area])
        under = np.vstack([curve, [[right, bottom], [xs[0], bottom]]])
        cv2.fillPoly(strip, [under.astype(np.int32)], (150, 50, 34))
        cv2.polylines(strip, [curve.astype(np.int32)], False, _OUTLINE, 1, cv2.LINE_AA)
        level = round(bottom - self._threshold * pixels_per_area)
        strip[level, ::3] = _WHITE
        label_size = max(size * 2 // 3, 8)
        write(strip, f"alarm at {percent(self._threshold)}", (3, label_size + 1), label_size)


def _draw_zone(
    canvas: Picture, name: str, polygon: Sequence[tuple[float, float]], colour: Colour, size: int
) -> None:
    corners = np.rint(np.array(polygon) * (np.array(canvas.shape[1::-1]) - 1)).astype(np.int32)
    cv2.polylines(canvas, [corners], True, colour, 1, cv2.LINE_AA)
    left, top = min(corners.tolist(), key=sum)
    for shift, ink in ((1, (0, 0, 0)), (0, colour)):
        write(
            canvas, name, (left + 4 + shift, max(top, size * 2) + size + shift), size * 5 // 6, ink
        )
