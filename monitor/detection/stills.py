"""Smoke in a single picture, where there is no time to go by."""

from dataclasses import dataclass

import cv2
import numpy as np

import tsdpc
from monitor.arrays import Evidence, Mask, Picture
from monitor.capture.frame import ArrayFrame
from monitor.detection import network
from monitor.detection.regions import regions, smoke_mask

_PIXELS = 320 * 240
# The network looks at these sizes, each also mirrored, and its opinions are averaged.
_NETWORK_PIXELS = (256 * 192, 320 * 240)
_SUPERPIXELS = 1500
_THRESHOLD = 0.4


@dataclass(frozen=True)
class StillResult:
    mask: Mask  # at the image's size; the rest are at the analysis size
    picture: Picture
    evidence: Evidence
    regions: tsdpc.Segmentation


def segment_still(image: Picture) -> StillResult:
    frame = ArrayFrame(image, 0)
    size = network.input_size(frame.size, _PIXELS)
    still = ArrayFrame(frame.rgb(size), 0)
    opinions = [
        network.enlarged(opinion, size)
        for pixels in _NETWORK_PIXELS
        for opinion in _both_ways(still.rgb(network.input_size(frame.size, pixels)))
    ]
    evidence = np.asarray(np.mean(opinions, axis=0))
    found = regions(still.picture, evidence, _SUPERPIXELS)
    mask = cv2.resize(smoke_mask(found, _THRESHOLD) * np.uint8(255), frame.size) > 127
    return StillResult(mask, still.picture, evidence, found)


def _both_ways(picture: Picture) -> tuple[Evidence, Evidence]:
    weights, planes = network.WEIGHTS / "stills.onnx", picture.transpose(2, 0, 1)
    return network.evidence(weights, planes), network.evidence(weights, planes[..., ::-1])[:, ::-1]
