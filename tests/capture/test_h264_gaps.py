from fractions import Fraction

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.capture.h264_gaps import H264Gaps
from tests.servers.footage import numbered, numbered_picture

ENCODINGS = {
    "baseline": "cabac=0:8x8dct=0:bframes=0",
    "reordered": "bframes=3:b-adapt=0:ref=4",
    "interlaced": "interlaced=1:bframes=0",
    "slices": "slices=3:bframes=0",
    "scaling lists": "cqm=jvt:bframes=0",
    "intra refresh": "intra-refresh=1:keyint=20:bframes=0",
    "open groups": "open-gop=1:keyint=20:bframes=2",
}


def encoded(parameters):
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 128, 96, "yuv420p"
    encoder.time_base = Fraction(1, 15)
    encoder.options = {"x264-params": f"scenecut=0:{parameters}"}
    frames = [av.VideoFrame.from_ndarray(numbered_picture(i), "rgb24") for i in range(80)]
    return [packet for frame in [*frames, None] for packet in encoder.encode(frame)]


def gaps_in(packets):
    gaps = H264Gaps(b"")
    found = [gaps.follows_gap(memoryview(p), is_keyframe=p.is_keyframe) for p in packets]
    return [position for position, gap in enumerate(found) if gap]


@pytest.mark.parametrize("parameters", ENCODINGS.values(), ids=ENCODINGS)
def test_a_whole_stream_has_no_gap_and_a_loss_has_one(parameters):
    packets = encoded(parameters)
    assert gaps_in(packets) == []
    assert gaps_in(packets[:5] + packets[10:])[0] == 5


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(b"\x67\x41\x65"), st.binary(max_size=40)), max_size=5))
def test_garbage_does_not_outlast_the_next_key_frame(units):
    garbage = [av.Packet(b"\0\0\1" + bytes([kind]) + body) for kind, body in units]
    sound = [chunk.packet() for chunk in numbered().chunks[:30]]
    assert all(position < len(garbage) for position in gaps_in(garbage + sound))
