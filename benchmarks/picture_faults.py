"""The picture check on real footage: quiet on it as it is, and right about it spoilt.

python -m benchmarks.picture_faults FOLDER
"""

import argparse
import itertools
import time
from collections import Counter
from pathlib import Path

import av
import cv2
import numpy as np

from monitor.capture.recordings import open_recording
from monitor.detection import picture_check
from monitor.detection.picture_check import PictureCheck
from tests.servers.footage import encode

SIZE = (256, 160)
CAMERA_SIZE = (480, 272)
FPS = 5
rng = np.random.default_rng(0)


def blurred(picture, share_of_width):
    small = cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), SIZE[0] * share_of_width), CAMERA_SIZE)


SPOILERS = {
    "covered": lambda picture: 70 + blurred(picture, 0.15) * 0.3,
    "blinded": lambda picture: 240 + picture * 0.2,
    "dark": lambda picture: picture * 0.05,
    "blurred by 2% of the width": lambda picture: blurred(picture, 0.02),
    "blurred by 4% of the width": lambda picture: blurred(picture, 0.04),
}


def through_sensor(scene, noise=2.0):
    grain = rng.standard_normal((*scene.shape[:2], 1), np.float32) * noise
    return (scene + grain).clip(0, 255).astype(np.uint8)


def with_clock(picture):
    cv2.putText(picture, "2027-01-02 18:20:11", (8, 18), 0, 0.45, (255, 255, 255))
    return cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)


def first_fault(timed_pictures):
    check = PictureCheck()
    for time_s, picture in timed_pictures:
        if fault := check.update(picture, time_s).fault:
            return time_s, fault
    return None


def looped(pictures, seconds, start_s=0):
    times_s = np.arange(start_s, start_s + seconds, 1 / FPS)
    return zip(times_s, itertools.cycle(pictures), strict=False)


def still_through_encoder(scene):
    """Little noise and few bits, so that the encoder repeats the picture between key frames."""
    footage = encode((through_sensor(scene, 1) for _ in range(40)), fps=FPS, gop=20, kbps=60)
    decoder = av.CodecContext.create("h264", "r")
    packets = [*(chunk.packet() for chunk in footage.chunks), None]
    frames = [frame for packet in packets for frame in decoder.decode(packet)]
    return [frame.reformat(*SIZE, "rgb24", interpolation="AREA").to_ndarray() for frame in frames]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of videos in which the camera sees well")
    paths = sorted(parser.parse_args().folder.glob("*.mp4"))
    cv2.setNumThreads(1)
    faults, delays_s, spent_s, checked = {}, [], 0.0, 0
    for path in paths:
        frames = list(open_recording(path, FPS).frames())
        timed = [(frame.time_s, frame.rgb(SIZE)) for frame in frames]
        pictures, scene = [picture for _, picture in timed], frames[0].rgb(CAMERA_SIZE)
        results = {"as recorded": first_fault(timed)}
        started_s = time.thread_time()
        results["looped for 2 minutes"] = first_fault(looped(pictures, 120))
        spent_s, checked = spent_s + time.thread_time() - started_s, checked + 120 * FPS
        results["still, through an encoder"] = first_fault(looped(still_through_encoder(scene), 70))
        for name, result in results.items():
            if result:
                print(f"false fault: {path.name}, {name}: {result[1]}")
        spoilt = {"frozen": pictures[-1:]} | {
            name: [with_clock(through_sensor(spoil(scene))) for _ in range(3)]
            for name, spoil in SPOILERS.items()
        }
        for name, after in spoilt.items():
            result = first_fault([*looped(pictures, 10), *looped(after, 60, start_s=10)])
            results[name] = result
            delays_s += [result[0] - 10] if result else []
        for name, result in results.items():
            faults.setdefault(name, Counter()).update([result[1]] if result else [])

    names = {text: name.lower() for name, text in vars(picture_check).items() if type(text) is str}
    print(f"| Footage | Faults in {len(paths)} clips | Causes given |\n|---|---|---|")
    for name, causes in faults.items():
        given = ", ".join(f"{names[cause]} {count}" for cause, count in causes.most_common())
        print(f"| {name} | {causes.total()} | {given} |")
    print(f"Longest delay {max(delays_s):.0f} s; {spent_s / checked * 1000:.3f} ms a frame")


if __name__ == "__main__":
    main()
