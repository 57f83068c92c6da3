"""One sheet that shows each step from an image to its mask."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

import tsdpc
from monitor.arrays import Picture
from monitor.detection.stills import StillResult
from monitor.outputs.console import percent
from monitor.outputs.lettering import Colour, write
from monitor.outputs.overlay import draw_mask

_WIDTH, _HEIGHT, _TITLE, _GAP = 560, 420, 40, 16
# Greys, because NumPy fills with one number many times faster than with three.
_PAPER, _FAINT = 255, 229
_INK: Colour = (32, 36, 44)
_PLAIN: Colour = (120, 130, 146)
_CHOSEN: Colour = (214, 32, 40)

_Panel = tuple[str, Picture]


def explain_smoke(image: Picture, result: StillResult) -> Picture:
    """Superpixels, entropy, decision graph, clusters, evidence and the final mask."""
    picture = _fit(image)
    evidence = cv2.resize(np.rint(result.evidence * 255).astype(np.uint8), picture.shape[1::-1])
    heat = np.asarray(cv2.applyColorMap(evidence, cv2.COLORMAP_INFERNO)[..., ::-1], np.uint8)
    area = percent(float(result.mask.mean()))
    return _sheet(
        *_clustering_steps(picture, result.regions),
        (f"Smoke evidence: black 0, yellow 1, highest {result.evidence.max():.2f}", heat),
        (f"Mask: {area} of the image", draw_mask(picture, result.mask)),
    )


def explain_clusters(
    image: Picture, regions: tsdpc.Segmentation, shades: NDArray[np.uint8]
) -> Picture:
    """The paper's method alone, which has no evidence; `shades` is the picture of its clusters."""
    picture = _fit(image)
    written = np.dstack([_fit(shades)] * 3)
    return _sheet(
        *_clustering_steps(picture, regions),
        ("Image", picture),
        ("Result: the brightest cluster is white, smoke or not", written),
    )


def _clustering_steps(picture: Picture, regions: tsdpc.Segmentation) -> list[_Panel]:
    colours = _palette(len(regions.centers))
    superpixels = _outline(picture, _stretch(regions.superpixels, picture), (255, 214, 64))
    return [
        (f"Superpixels: {len(regions.sizes)}", superpixels),
        (f"Entropy: least at cutoff {regions.cutoff:.2f}", _entropy_curve(regions)),
        ("Decision graph: the centres are in colour", _decision_graph(regions, colours)),
        (f"Clusters: {len(colours)}, a dot at each centre", _clusters(picture, regions, colours)),
    ]


def _sheet(*panels: _Panel) -> Picture:
    """Six panels in two rows."""
    across, down = _WIDTH + _GAP, _HEIGHT + _TITLE
    sheet = np.full((2 * down + _GAP, 3 * across + _GAP, 3), _PAPER, np.uint8)
    for index, (title, panel) in enumerate(panels):
        left, top = _GAP + index % 3 * across, _TITLE + index // 3 * down
        write(sheet, f"{index + 1}. {title}", (left, top - 10), 17, _INK)
        frame = sheet[top : top + _HEIGHT, left : left + _WIDTH]
        frame[:] = _FAINT
        y, x = (_HEIGHT - panel.shape[0]) // 2, (_WIDTH - panel.shape[1]) // 2
        frame[y : y + panel.shape[0], x : x + panel.shape[1]] = panel
    return sheet


def _fit(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    height, width = image.shape[:2]
    scale = min(_WIDTH / width, _HEIGHT / height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)


def _stretch(labels: NDArray[np.int32], picture: Picture) -> NDArray[np.int32]:
    size = picture.shape[1::-1]
    return np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.int32)


def _outline(picture: Picture, labels: NDArray[np.int32], colour: Colour) -> Picture:
    edges = np.diff(labels, axis=0, prepend=labels[:1]) | np.diff(labels, prepend=labels[:, :1])
    outlined = picture.copy()
    outlined[edges != 0] = picture[edges != 0] // 2 + np.array(colour, np.uint8) // 2
    return outlined


def _palette(count: int) -> NDArray[np.uint8]:
    """Hues a golden angle apart, so that any number of them stay distinct."""
    hsv = [[(index * 69 % 180, 210, 235 - index % 3 * 35) for index in range(count)]]
    return np.asarray(cv2.cvtColor(np.array(hsv, np.uint8), cv2.COLOR_HSV2RGB)[0], np.uint8)


def _clusters(picture: Picture, regions: tsdpc.Segmentation, colours: NDArray[np.uint8]) -> Picture:
    labels = _stretch(regions.labels, picture)
    canvas = _outline(picture // 2 + (colours // 2).take(labels, axis=0), labels, (255, 255, 255))
    scale = np.divide(labels.shape, regions.labels.shape)
    _mark(canvas, ((regions.positions[regions.centers] + 0.5) * scale)[:, ::-1], colours)
    return canvas


def _mark(canvas: Picture, points: ArrayLike, colours: ArrayLike) -> None:
    dots = zip(np.asarray(points, int).tolist(), np.asarray(colours).tolist(), strict=True)
    for point, colour in dots:
        cv2.circle(canvas, point, 6, _INK, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(canvas, point, 5, colour, cv2.FILLED, cv2.LINE_AA)


def _entropy_curve(regions: tsdpc.Segmentation) -> Picture:
    canvas, points = _chart(tsdpc.CUTOFFS, regions.entropy, "cutoff distance", "entropy")
    cv2.polylines(canvas, [points], False, _PLAIN, 2, cv2.LINE_AA)
    _mark(canvas, points[[regions.entropy.argmin()]], [_CHOSEN])
    return canvas


def _decision_graph(regions: tsdpc.Segmentation, colours: NDArray[np.uint8]) -> Picture:
    distance = "colour distance to a denser superpixel"
    canvas, points = _chart(regions.density, regions.delta, "density", distance)
    _mark(canvas, points[regions.centers], colours)
    return canvas


def _chart(
    xs: ArrayLike, ys: ArrayLike, x_name: str, y_name: str
) -> tuple[Picture, NDArray[np.int32]]:
    """A scatter plot on labelled axes, and where on it each point lies."""
    canvas = np.full((_HEIGHT, _WIDTH, 3), _PAPER, np.uint8)
    left, right, top, bottom = 58, _WIDTH - 20, 34, _HEIGHT - 50
    across, x_ticks = _axis(xs, left, right)
    up, y_ticks = _axis(ys, bottom, top)
    for x, text in x_ticks:
        canvas[top : bottom + 1, x] = _FAINT
        write(canvas, text, (x, bottom + 22), 13, _INK, align=0.5)
    for y, text in y_ticks:
        canvas[y, left : right + 1] = _FAINT
        write(canvas, text, (left - 10, y + 4), 13, _INK, align=1)
    write(canvas, x_name, ((left + right) // 2, _HEIGHT - 6), 14, _PLAIN, align=0.5)
    write(canvas, y_name, (left, top - 14), 14, _PLAIN)
    points = np.column_stack([across, up])
    for point in points.tolist():
        cv2.circle(canvas, point, 2, _PLAIN, cv2.FILLED, cv2.LINE_AA)
    return canvas, points


def _axis(
    values: ArrayLike, start: int, end: int
) -> tuple[NDArray[np.int32], list[tuple[int, str]]]:
    """The values as pixels from `start` to `end`, and round-numbered ticks that span them."""
    values = np.asarray(values, float)
    span = max(np.ptp(values), 0.005)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(span / 6))
    step = steps[steps >= span / 6][0]
    first = np.floor(values.min() / step + 1e-6)
    ticks = np.arange(first, max(np.ceil(values.max() / step - 1e-6), first + 1) + 1) * step
    places = np.linspace(start, end, len(ticks))
    labelled = [(round(place), f"{tick:g}") for place, tick in zip(places, ticks, strict=True)]
    return np.interp(values, ticks, places).round().astype(np.int32), labelled
