import io
import itertools
import shutil
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from monitor.capture.frame import ArrayFrame
from monitor.live.monitor import Monitor
from monitor.store import footage as footage_module
from monitor.store.footage import Footage
from monitor.store.mp4 import read_tags
from tests.outputs.rig import GREEN, Rig, analysis_of, settings_for
from tests.servers import rtsp
from tests.servers.footage import encode
from tests.servers.waiting import wait_until

FPS = 5
SOURCES = {
    "h264": ("libx264", "yuv420p", "mpegts", {"g": "15", "bf": "0"}),
    "h264 with B-frames": ("libx264", "yuv420p", "mpegts", {"g": "15", "bf": "3"}),
    "h264 with no times": ("libx264", "yuv420p", "h264", {"g": "15", "bf": "0"}),
    "h264 from mp4": ("libx264", "yuv420p", "mp4", {"g": "15"}),
    "h264 10-bit": ("libx264", "yuv420p10le", "mpegts", {"g": "15"}),
    "h265": ("libx265", "yuv420p", "mpegts", {"x265-params": "keyint=15:log-level=none"}),
    "mjpeg": ("mjpeg", "yuvj422p", "avi", {}),
    "mpeg4": ("mpeg4", "yuv420p", "mpegts", {"g": "2", "qmax": "2"}),
}
PLAY = """async () => {
    const video = document.querySelector("video");
    video.muted = true;
    video.playbackRate = 16;
    await video.play();
    await new Promise((ended, failed) => { video.onended = ended; video.onerror = failed; });
    return [video.currentTime, video.videoWidth];
}"""


def picture_at(second, size=(160, 96)):
    """Its brightness tells its time."""
    return np.full((size[1], size[0], 3), 20 + round(4 * second), np.uint8)


def packets(source, seconds=range(50), size=(160, 96)):
    """Demuxed packets, each with the second at which it arrives."""
    codec, pixels, container, options = SOURCES[source]
    content = io.BytesIO()
    with av.open(content, "w", container) as output:
        stream = output.add_stream(codec, FPS, options, pix_fmt=pixels)
        stream.width, stream.height = size
        for index in range(len(seconds) * FPS):
            frame = av.VideoFrame.from_ndarray(picture_at(seconds[0] + index / FPS, size), "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, FPS)
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    content.seek(0)
    with av.open(content, format=container) as camera:
        for index, packet in enumerate(camera.demux()):
            yield seconds[0] + index / FPS, packet


def clip_of(rig, alarm_id, ending=".mp4"):
    wait_until(lambda: (rig.store.event(alarm_id).clip or "").endswith(f"-{alarm_id}{ending}"))
    return rig.store.file(rig.store.event(alarm_id).clip)


def record(folder, arrivals, alarm_s=25):
    with Rig(folder) as rig:
        for second, packet in arrivals:
            rig.packet("yard", packet, second)
            if second == alarm_s:
                alarm_id = rig.raise_("alarm", time_s=second)
        return clip_of(rig, alarm_id)


def watch(path):
    """Each frame's time in the clip, and the time that it shows."""
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(path) as clip:
        clip.streams.video[0].codec_context.options = {"err_detect": "explode"}
        frames = list(clip.decode(video=0))
        assert (clip.streams.video[0].codec_context.name, frames[0].format.name) == (
            "h264",
            "yuv420p",
        )
    shown = [(frame.to_ndarray(format="rgb24").mean() - 20) / 4 for frame in frames]
    return np.array([frame.time for frame in frames]), np.array(shown)


def assert_runs_from_15_to_45(path):
    times, shown = watch(path)
    assert 11 <= shown[0] <= 15.3
    assert 44 <= shown[-1] <= 46
    assert np.abs(times - (shown - shown[0])).max() < 1
    assert read_tags(path) == (pytest.approx(25 - shown[0], abs=1), "site")
    return times


@pytest.mark.parametrize("source", SOURCES)
def test_a_clip_runs_from_10_s_before_the_alarm_to_20_s_after(tmp_path, source):
    times = assert_runs_from_15_to_45(record(tmp_path, packets(source)))
    assert np.median(np.diff(times)) == pytest.approx(1 / FPS, abs=0.01)
    assert len(times) >= 29 * FPS
    assert len(list(tmp_path.glob("evidence/*/*.mp4"))) == 1


def test_h264_is_copied_untouched(tmp_path):
    arrivals = [(second, bytes(packet)) for second, packet in packets("h264")]
    content = record(tmp_path, packets("h264")).read_bytes()
    slices = [data.rsplit(b"\0\0\1", 1)[1] for second, data in arrivals if 15 <= second < 45]
    assert all(data in content for data in slices)


@pytest.mark.parametrize("second_source", ["h264", "h265"])
def test_a_clip_outlasts_a_reconnect_at_another_size(tmp_path, second_source):
    later = packets(second_source, range(32, 50), (320, 192))
    assert_runs_from_15_to_45(record(tmp_path, itertools.chain(packets("h264", range(30)), later)))


@pytest.mark.parametrize("source", ["h264", "h265"])
def test_a_clip_outlasts_jumping_times_and_damaged_packets(tmp_path, source):
    def troubled():
        for second, packet in packets(source):
            if second >= 30 and packet.pts:
                packet.pts += 3600 * 90_000
            if second == 20.2:
                packet.update(bytes(packet.size))
            yield second, packet

    times, shown = watch(record(tmp_path, troubled()))
    assert 29 <= times[-1] <= 35
    assert shown[-1] >= 44


def test_a_camera_with_no_packets_gets_a_clip_of_its_raw_frames(tmp_path):
    with Rig(tmp_path) as rig:
        for tick in range(50 * FPS):
            second = tick / FPS
            analysis = analysis_of(state="alarm", event="alarm" * (second == 25), time_s=second)
            frame = ArrayFrame(picture_at(second, (161, 97)), second)
            rig.analysis("yard", replace(analysis, frame=frame))
            if second == 25:
                (alarm,) = wait_until(lambda: rig.announced)
        assert_runs_from_15_to_45(clip_of(rig, alarm["id"]))


def test_a_lookout_clip_holds_the_last_ten_minutes(tmp_path):
    with Rig(tmp_path, cameras={"yard": {"detection": {"profile": "lookout"}}}) as rig:
        for minute in range(30):
            rig.see(time_s=60.0 * minute)
        alarm_id = rig.raise_("alarm", time_s=1800.0)
    path = clip_of(rig, alarm_id)
    assert watch(path)[0].tolist() == pytest.approx(range(0, 601, 60))
    assert read_tags(path) == (600, "lookout")


def test_the_start_is_saved_at_once_and_closing_finishes_the_clip(tmp_path):
    with Rig(tmp_path, storage={"clip_after_seconds": 300}) as rig:
        for second, packet in packets("h265", range(30)):
            rig.packet("yard", packet, second)
            if second == 25:
                alarm_id = rig.raise_("alarm", time_s=second)
                assert watch(clip_of(rig, alarm_id, "-start.mp4"))[1][-1] >= 24
    assert watch(clip_of(rig, alarm_id))[1][-1] >= 28


def test_a_clip_ends_when_its_camera_is_lost(tmp_path):
    with Rig(tmp_path, storage={"clip_after_seconds": 0.2}) as rig:
        assert len(watch(clip_of(rig, rig.raise_("alarm")))[0]) == 1


def test_buffered_footage_is_bounded(monkeypatch):
    footage = Footage()
    footage.configure(10, FPS)
    for tick in range(200):
        footage.add_frame(ArrayFrame(GREEN, tick))
    assert len(footage.follow(0)) <= 15
    monkeypatch.setattr(footage_module, "_MOST_BYTES", 3000)
    footage.add_frame(ArrayFrame(GREEN, 200))
    assert 0 < sum(len(piece.data) for piece in footage.follow(0)) <= 3000


@pytest.mark.skipif(bool(rtsp.MISSING), reason=str(rtsp.MISSING))
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_clips_from_real_rtsp_play_to_their_end_in_a_browser(tmp_path):
    pictures = [
        np.random.default_rng(i).integers(0, 255, (96, 160, 3), np.uint8) for i in range(15)
    ]
    kinds = {
        "h264": encode(pictures),
        "bframes": encode(pictures, b_frames=2),
        "h265": encode(pictures, "hevc"),
        "damaged": encode(pictures),
    }
    chunks = kinds["damaged"].chunks
    chunks[-1] = replace(chunks[-1], data=chunks[-1].data[:-300] + b"\xff" * 300)
    with rtsp.RtspServer(tmp_path) as server:
        cameras = {name: server.camera(name, kind).settings for name, kind in kinds.items()}
        monitor = Monitor(settings_for(tmp_path, cameras, {"clip_after_seconds": 2}))
        monitor.start()
        try:
            wait_until(lambda: all(status.analysis for status in monitor.statuses().values()))
            for name in cameras:
                monitor.outputs.analysis(name, analysis_of(name, "alarm", event="alarm"))
            alarms = wait_until(lambda: (found := monitor.outputs.open_events())[3:] and found)
            monitor.outputs.store.writer.flush()
            clips = [clip_of(monitor.outputs, alarm.id) for alarm in alarms]
        finally:
            monitor.stop()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for clip in clips:
            times = watch(clip)[0]
            assert np.median(np.diff(times)) == pytest.approx(1 / 15, abs=0.005)
            clip.with_suffix(".html").write_text(f'<video src="{clip.name}"></video>')
            page.goto(clip.with_suffix(".html").as_uri())
            assert page.evaluate(PLAY) == [pytest.approx(times[-1], abs=0.5), 160]
