import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.capture.lazy_decoder import LazyDecoder
from tests.servers.footage import FPS, number_in, numbered
from tests.servers.rtsp import damage


class CountingDecoder:
    def __init__(self, codec):
        self.real = av.CodecContext.create(codec, "r")
        self.real.thread_count = 1
        self.packets = 0

    def __getattr__(self, name):
        return getattr(self.real, name)

    def decode(self, packet):
        self.packets += packet is not None
        self.real.skip_frame = self.skip_frame
        return self.real.decode(packet)


def shown(footage, asked_at, spoil=None, key_frames_only=False):
    """The number on the picture that each request gets, and how many packets were decoded."""
    counting = CountingDecoder(footage.codec)
    decoder = LazyDecoder(counting, key_frames_only=key_frames_only)
    numbers = {}
    for position, chunk in enumerate(footage.chunks[: max(asked_at) + 1]):
        data = (spoil or {}).get(position, bytes)(chunk.data)
        if data:
            decoder.add(chunk.packet(data), position / FPS)
        if position in asked_at:
            frame = decoder.newest_frame()
            numbers[position] = frame and number_in(frame)
    return numbers, counting.packets


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.integers(0, 100), min_size=1), st.sampled_from(["h264", "hevc"]))
def test_whenever_asked_it_gives_the_newest_picture(asked_at, codec):
    assert shown(numbered(codec), asked_at)[0] == {position: position for position in asked_at}


def test_a_late_request_costs_only_the_frames_since_the_last_key_frame():
    assert shown(numbered(), {10 * FPS + 3}) == ({10 * FPS + 3: 10 * FPS + 3}, 4)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.integers(0, 100), min_size=1))
def test_reordered_frames_are_never_stale(asked_at):
    numbers, _ = shown(numbered(b_frames=2), asked_at)
    assert all(abs(number - asked) <= 6 for asked, number in numbers.items() if number is not None)


def test_reordered_frames_keep_the_analysis_rate():
    numbers, _ = shown(numbered(b_frames=2), range(2, 90, 3))
    assert len(set(numbers.values()) - {None}) >= 28


@pytest.mark.parametrize("b_frames", [0, 2])
def test_key_frames_only_shows_each_at_once_and_decodes_nothing_else(b_frames):
    numbers, decoded = shown(numbered(b_frames=b_frames), range(3 * FPS), key_frames_only=True)
    assert {k: n for k, n in numbers.items() if n is not None} == {0: 0, 15: 15, 30: 30}
    assert decoded == 3


@pytest.mark.parametrize(
    ("codec", "spoil"),
    [("h264", damage), ("h264", lambda data: b""), ("hevc", lambda data: b"")],
    ids=["h264 damaged", "h264 lost", "hevc lost"],
)
def test_after_packet_loss_nothing_is_shown_until_the_next_key_frame(codec, spoil):
    numbers, _ = shown(numbered(codec), range(2 * FPS), {5: spoil})
    assert [n for n in numbers.values() if n is not None] == [*range(5), *range(FPS, 2 * FPS)]


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_joining_between_key_frames_shows_no_grey_picture(codec):
    numbers, _ = shown(numbered(codec), range(FPS + 2), {0: lambda data: b""})
    assert [n for n in numbers.values() if n is not None] == [FPS, FPS + 1]
