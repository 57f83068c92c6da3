"""Small videos and images with known contents."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np

SIZE = (128, 96)
_QUARTERS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (220, 220, 220)]], np.uint8)


def card(size=SIZE):
    """Red, green, blue and white quarters: any turn, flip or swap of channels shows."""
    return cv2.resize(_QUARTERS, size, interpolation=cv2.INTER_NEAREST)


def shows_card(picture, tolerance=12):
    height, width = picture.shape[:2]
    centres = picture[height // 4 :: height // 2, width // 4 :: width // 2][:2, :2]
    return np.abs(centres.astype(int) - _QUARTERS).max() <= tolerance


def drifting(count, size=SIZE):
    """A texture that moves a pixel each frame, so that encoders use every kind of frame."""
    texture = cv2.resize(np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8), size)
    return [np.roll(texture, index, axis=1) for index in range(count)]


def write_video(
    path,
    pictures,
    fps=10,
    codec="libx264",
    pixels="yuv420p",
    times=None,
    muxer=None,
    prepare=None,
    **options,
):
    """`times` are in seconds. `prepare(stream)` sets tags; `options` go to the encoder."""
    with av.open(f"file:{path}", "w", options=muxer) as container:
        stream = container.add_stream(codec, Fraction(fps).limit_denominator(), options)
        stream.height, stream.width = pictures[0].shape[:2]
        stream.pix_fmt = pixels
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = round(times[index] * 1000) if times else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_image(path, picture, exif_orientation=None):
    data = cv2.imencode(path.suffix.lower(), picture[..., ::-1])[1].tobytes()
    if exif_orientation:
        tags = struct.pack("<2sHIHHHIII", b"II", 42, 8, 1, 0x0112, 3, 1, exif_orientation, 0)
        data = (
            data[:2]
            + b"\xff\xe1"
            + struct.pack(">H", len(tags) + 8)
            + b"Exif\0\0"
            + tags
            + data[2:]
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path
