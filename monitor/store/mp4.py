"""Alarm clips as files."""

import json
from fractions import Fraction
from pathlib import Path

import av

from monitor.store.h264 import TICKS_PER_S, H264Track

_LONE_FRAME_TICKS = TICKS_PER_S // 5


def write_mp4(path: Path, track: H264Track, alarm_s: float, profile: str) -> None:
    """`alarm_s` is on the track's clock. The clip carries it and the profile, for `evaluate`."""
    assert track.size is not None
    samples = track.samples
    start = min(sample.ticks for sample in samples)
    # Cameras' own decoding times are often missing, so they are derived from the showing times.
    in_order = sorted(sample.ticks for sample in samples)
    for index in range(1, len(in_order)):
        in_order[index] = max(in_order[index], in_order[index - 1] + 1)
    lead = max(due - sample.ticks for due, sample in zip(in_order, samples, strict=True))
    usual = (in_order[-1] - start) // (len(samples) - 1) if samples[1:] else _LONE_FRAME_TICKS
    tags = {"format": 1, "alarm_s": round(alarm_s - start / TICKS_PER_S, 2), "profile": profile}

    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "faststart"}) as output:
        output.metadata["comment"] = json.dumps(tags)
        stream = output.add_mux_stream("h264", width=track.size[0], height=track.size[1])
        stream.time_base = Fraction(1, TICKS_PER_S)
        for due, sample in zip(in_order, samples, strict=True):
            packet = av.Packet(sample.data)
            packet.stream, packet.time_base = stream, Fraction(1, TICKS_PER_S)
            packet.pts, packet.dts = sample.ticks - start, due - lead - start
            packet.duration, packet.is_keyframe = usual, sample.is_key
            output.mux(packet)


def read_tags(path: Path) -> tuple[float, str] | None:
    """How far into a clip its alarm came, and the camera's profile."""
    try:
        with av.open(str(path)) as clip:
            tags = json.loads(clip.metadata.get("comment", ""))
    except (av.FFmpegError, ValueError):  # deleted or replaced meanwhile
        return None
    return tags["alarm_s"], tags["profile"]
