from fractions import Fraction

import av
import numpy as np
import pytest

from monitor.capture import containers
from monitor.capture.skipping import Skipper
from monitor.capture.source import Sampler
from monitor.capture.timeline import Timeline
from monitor.capture.video_file import VideoFile
from monitor.errors import SourceError
from monitor.settings.decoding import DecodingSettings
from tests.capture.contract import SourceContract, first_frames
from tests.capture.media import SIZE, card, drifting, shows_card, write_video

FAST_START = {"movflags": "+faststart"}


def times_of(video):
    return [round(frame.time_s, 2) for frame in video.frames()]


class TestVideoFile(SourceContract):
    @pytest.fixture
    def source(self, tmp_path):
        return VideoFile(write_video(tmp_path / "card.mp4", [card()] * 10))

    @pytest.fixture
    def absent(self, tmp_path):
        return VideoFile(tmp_path / "absent.mp4")


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        *((f"a.{suffix}", "libx264", "yuv420p") for suffix in ("mp4", "mkv", "ts", "avi", "flv")),
        ("bare.h264", "libx264", "yuv420p"),
        ("bare.hevc", "libx265", "yuv420p"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("a.wmv", "wmv2", "yuv420p"),
    ],
)
def test_every_container_gives_the_same_times(tmp_path, name, codec, pixels):
    video = VideoFile(write_video(tmp_path / name, drifting(60), 30, codec, pixels), fps=5)
    assert times_of(video) == pytest.approx(np.arange(10) / 5)
    assert video.duration_s == pytest.approx(2, abs=0.04)
    assert [note for note in video.notes if "no timestamps" not in note] == []


@pytest.mark.parametrize(
    ("codec", "pixels", "size"),
    [
        ("libx264", "yuv420p10le", SIZE),
        ("libx264", "yuvj420p", SIZE),
        ("libx264", "yuv444p", (127, 95)),
        ("mjpeg", "yuvj420p", (127, 95)),
        ("mjpeg", "yuvj422p", (3840, 2160)),
    ],
)
def test_depth_range_and_size_keep_the_colours(tmp_path, codec, pixels, size):
    path = write_video(tmp_path / "a.mkv", [card(size)], codec=codec, pixels=pixels)
    (frame,) = VideoFile(path).frames()
    assert frame.size == size
    assert shows_card(frame.rgb((64, 48)), tolerance=5)


def test_greyscale_has_three_equal_channels(tmp_path):
    grey = np.full((96, 128, 3), 60, np.uint8)
    (frame,) = VideoFile(write_video(tmp_path / "a.mkv", [grey], 10, "ffv1", "gray")).frames()
    assert np.abs(frame.rgb((64, 48)).astype(int) - 60).max() <= 1


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotated_video_is_turned_upright(tmp_path, turns):
    path = write_video(
        tmp_path / "phone.mp4",
        [np.rot90(card(), -turns)],
        prepare=lambda stream: stream.set_display_rotation(90 * turns),
    )
    (frame,) = VideoFile(path).frames()
    assert frame.size == SIZE
    assert shows_card(frame.rgb((64, 48)))


def test_a_rotation_stated_on_key_frames_alone_holds_for_all(tmp_path):
    plain = write_video(tmp_path / "plain.h264", [np.rot90(card(), 2)] * 5)
    half_turn = b"\0\0\1\x06\x2f\x03\x10\x00\x09\x80"  # a display orientation message
    key_slice = b"\0\0\1\x65"
    plain.write_bytes(plain.read_bytes().replace(key_slice, half_turn + key_slice, 1))
    assert [shows_card(frame.rgb(SIZE)) for frame in VideoFile(plain).frames()] == [True] * 5


def test_wide_pixels_become_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    (frame,) = VideoFile(write_video(tmp_path / "a.mp4", [card()], prepare=widen)).frames()
    assert frame.size == (256, 96)


@pytest.mark.parametrize("size", [SIZE, (64, 32)])
def test_interlaced_video_shows_no_comb(tmp_path, size):
    fields = np.full((96, 128, 3), 40, np.uint8)
    fields[::2] = 200
    path = write_video(tmp_path / "a.mkv", [fields] * 2, **{"x264-params": "interlaced=1"})
    picture = first_frames(VideoFile(path))[0].rgb(size)
    assert picture.shape[1::-1] == size
    assert picture.std() < 3


def test_each_frame_has_its_own_size(tmp_path):
    parts = [write_video(tmp_path / f"{s[0]}.ts", [card(s)] * 10) for s in (SIZE, (64, 48))]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    video = VideoFile(tmp_path / "both.ts", fps=5)
    frames = list(video.frames())
    assert [frame.size for frame in frames] == [SIZE] * 5 + [(64, 48)] * 5
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(10) / 5)


def test_a_gap_is_kept_and_a_jump_is_bridged(tmp_path):
    stamps = [0, 0.1, 0.2, 30, 30.1, 9000, 9000.1]
    video = VideoFile(write_video(tmp_path / "a.mkv", drifting(7), times=stamps))
    assert times_of(video) == [0, 0.1, 0.2, 30, 30.1, 30.2, 30.3]
    assert "jumps of its clock: 1" in video.notes[0]


def test_a_lookouts_minutes_are_real_and_none_is_dropped(tmp_path):
    stamps = [0, 55, 121, 178, 240, 1500, 1555, 30000, 30062]
    path = write_video(tmp_path / "a.mkv", drifting(9), 1 / 60, times=stamps)
    video = VideoFile(path, fps=1 / 60)
    assert (times_of(video), video.notes) == (stamps, [])


def test_a_bare_stream_takes_the_stated_interval(tmp_path):
    video = VideoFile(write_video(tmp_path / "a.h264", drifting(4)), interval_s=0.5)
    assert times_of(video) == [0, 0.5, 1, 1.5]
    assert video.notes == ["no timestamps; taken as 2 frames a second"]


def test_timestamps_win_over_the_stated_interval_and_say_so(tmp_path):
    path = write_video(tmp_path / "a.mp4", drifting(4))
    video = VideoFile(path, interval_s=60)
    assert times_of(video) == times_of(VideoFile(path))
    assert video.notes == ["it has its own timestamps, so --frame-interval was not used"]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("fps", [5, 0.7])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mkv", {"g": "13"}),
        ("a.ts", {"g": "13", "bf": "0"}),
        ("a.mkv", {"g": "13", "x264-params": "open-gop=1"}),
        ("a.mkv", {"g": "13", "x264-params": "intra-refresh=1"}),
        ("a.mkv", {"codec": "libx265", "x265-params": "keyint=13:open-gop=0"}),
        ("a.mkv", {"codec": "libx265", "x265-params": "keyint=13:open-gop=1"}),
        ("a.mkv", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
)
def test_skipping_changes_no_sampled_frame(tmp_path, name, encoding, fps, threads):
    uneven = np.random.default_rng(1).choice([0.02, 0.033, 0.09], 120).cumsum()
    uneven[70:] += 5000.07  # the clock jumps
    path = write_video(tmp_path / name, drifting(120), 30, times=uneven.tolist(), **encoding)
    sampler = Sampler(fps)
    expected = [frame for frame in VideoFile(path).frames() if sampler.take(frame.time_s)]
    sampled = list(VideoFile(path, fps, threads=threads).frames())
    assert [frame.time_s for frame in sampled] == [frame.time_s for frame in expected]
    for ours, theirs in zip(sampled, expected, strict=True):
        assert np.array_equal(ours.rgb(SIZE), theirs.rgb(SIZE))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_frames_after_the_last_sampled_one_of_a_group_are_not_decoded(tmp_path, name):
    path = write_video(tmp_path / name, drifting(50), g="10", bf="0", sc_threshold="0")
    timeline = Timeline(0.1)
    with containers.open_video(path, DecodingSettings()) as packets:
        kept = [
            timeline.place(packets.seconds(p.pts)) for p in Skipper(packets, timeline, Sampler(2))
        ]
    assert [round(10 * time_s) for time_s in kept] == [n for n in range(50) if n % 10 < 6 or n > 45]


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.h264"])
def test_key_frames_only(tmp_path, name):
    path = write_video(tmp_path / name, drifting(35), g="10", sc_threshold="0")
    video = VideoFile(path, 5, DecodingSettings(key_frames_only=True))
    assert times_of(video) == [0, 1, 2, 3]
    assert video.duration_s == pytest.approx(3.5, abs=0.11)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_a_cut_off_recording_is_read_that_far(tmp_path, suffix):
    muxer = FAST_START if suffix == "mp4" else None
    path = write_video(tmp_path / f"a.{suffix}", drifting(100), muxer=muxer, g="5")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) * 6 // 10 | 1])
    video = VideoFile(path, fps=5)
    assert 4 < times_of(video)[-1] < 7
    assert "cut off at" in video.notes[0]


def test_a_matroska_file_that_was_never_closed_says_so(tmp_path):
    video = VideoFile(write_video(tmp_path / "a.mkv", drifting(10), muxer={"live": "1"}))
    assert len(times_of(video)) == 10
    assert video.notes == ["read to 1.0 s; it states no length, so may be cut off"]


def test_damage_in_the_middle_is_passed_and_reported(tmp_path):
    path = write_video(tmp_path / "a.mp4", drifting(100), muxer=FAST_START, g="10")
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 2000] = bytes(2000)
    path.write_bytes(data)
    video = VideoFile(path, fps=5)
    assert times_of(video)[-1] == 9.8
    assert video.notes[0].startswith("damaged, first near")


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("empty.mp4", b"", "the file is empty"),
        ("words.mp4", b"hello\n" * 500, "not a video"),
        ("words.txt", b"hello there\n" * 5000, "not a video"),
        ("words.h264", b"hello\n" * 500, "not a video"),
    ],
)
def test_what_is_not_a_video_is_named(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}: {problem}"):
        first_frames(VideoFile(tmp_path / name))


def test_sound_alone_is_not_a_video(tmp_path):
    with av.open(tmp_path / "a.wav", "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence))
    with pytest.raises(SourceError, match="not a video"):
        first_frames(VideoFile(tmp_path / "a.wav"))


def test_an_oversized_picture_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "MAX_PIXELS", 10_000)
    with pytest.raises(SourceError, match="million pixels"):
        first_frames(VideoFile(write_video(tmp_path / "a.mp4", [card()])))
