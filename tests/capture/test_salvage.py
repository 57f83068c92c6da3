import av
import numpy as np
import pytest

from monitor.capture.video_file import VideoFile
from monitor.errors import SourceError
from tests.capture.media import SIZE, drifting, write_video


def with_sound(video, path):
    """As a recorder stores a camera's stream: copied, with sound between the frames."""
    hiss = np.random.default_rng(0).uniform(-1, 1, (1, 16_000 * 5)).astype(np.float32)
    sound = av.AudioFrame.from_ndarray(hiss, "fltp", "mono")
    sound.sample_rate, sound.pts = 16_000, 0
    with av.open(video) as source, av.open(path, "w") as mp4:
        pictures = mp4.add_stream_from_template(source.streams.video[0])
        mp4.mux(mp4.add_stream("aac", 16_000, layout="mono").encode(sound))
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = pictures
                mp4.mux(packet)
    video.unlink()
    return path


def cut_off(whole, path):
    """No index, half a last frame, and the zeros that a file system leaves after a power loss."""
    data = whole.read_bytes()
    path.write_bytes(data[: data.rindex(b"moov") * 9 // 10] + bytes(5000))
    return path


def pictures_of(video):
    return [(round(frame.time_s, 2), frame.rgb(SIZE).tobytes()) for frame in video.frames()]


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("repeats_parameters", [True, False])
def test_an_mp4_with_no_index_gives_the_frames_it_holds(tmp_path, codec, repeats_parameters):
    stream = tmp_path / ("camera.ts" if repeats_parameters else "camera.mp4")
    whole = with_sound(write_video(stream, drifting(50), codec=codec, g="10"), tmp_path / "1.mp4")
    expected = pictures_of(VideoFile(whole))
    video = VideoFile(cut_off(whole, tmp_path / "2.mp4"))
    if repeats_parameters:
        whole.unlink()
    found = pictures_of(video)
    assert len(found) >= 35
    assert found[:35] == expected[:35]
    assert video.notes[0].startswith("cut off before the recorder wrote its index; read what")
    assert ("the format of 1.mp4" in video.notes[0]) != repeats_parameters


@pytest.mark.parametrize("size", [(64, 48), (256, 192)])
def test_another_cameras_format_is_not_used(tmp_path, size):
    path = write_video(tmp_path / "2.mp4", drifting(50))
    write_video(tmp_path / "1.mp4", drifting(5, size))
    with pytest.raises(SourceError, match="put a whole recording from the same camera beside it"):
        pictures_of(VideoFile(cut_off(path, path)))


@pytest.mark.parametrize("length", [8, 40, 60])
def test_one_cut_off_before_its_first_frame_says_so(tmp_path, length):
    whole = write_video(tmp_path / "1.mp4", drifting(5))
    (tmp_path / "2.mp4").write_bytes(whole.read_bytes()[:length])
    with pytest.raises(SourceError, match=r"2\.mp4: "):
        pictures_of(VideoFile(tmp_path / "2.mp4"))
