import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from itertools import islice

import av
import pytest

from monitor.capture.images import read_image
from monitor.capture.recordings import open_recording
from monitor.demo import SAMPLE, SMOKE_ONSET_S
from tests.capture.media import card, drifting, write_image, write_video
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

COLOUR_TERM = {"TERM": "xterm", "TTY_INTERACTIVE": "1"}
OVER_THE_SMOKE = "[[0.3, 0], [1, 0], [1, 0.8], [0.3, 0.8]]"


def alarms(finished):
    return [event for event in finished.events if event["type"] == "alarm"]


def quiet_clip(path, count=20, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, drifting(count), **options)


def settings_file(folder, text):
    (folder / "site.yaml").write_text(text, encoding="utf-8")
    return folder / "site.yaml"


def test_the_sample_gives_one_alarm_on_the_smoke_and_writes_nothing(program, tmp_path):
    finished = program("replay", SAMPLE, "--json", cwd=tmp_path)
    (alarm,) = alarms(finished)
    assert (finished.status, alarm["camera"], alarm["zone"]) == (0, "yard", "all")
    assert SMOKE_ONSET_S < alarm["time_s"] < SMOKE_ONSET_S + 8
    left, top, right, bottom = alarm["box"]
    assert 0.4 < left < 0.6 < right < 0.95 and top < 0.5 < bottom < 0.8
    assert "alarm at" in finished.err and "note:" not in finished.err
    assert list(tmp_path.iterdir()) == []


def test_out_holds_video_events_areas_and_a_snapshot(cli, tmp_path):
    finished = cli("replay", SAMPLE, "--json", "--out", tmp_path)
    folder = tmp_path / "yard"
    assert (folder / "events.jsonl").read_text() == finished.out
    assert read_image(folder / "alarm-001.jpg").shape == (360, 640, 3)
    with (folder / "area.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [float(row["time_s"]) for row in rows] == [index / 5 for index in range(125)]
    first = next(row for row in rows if row["state"] == "alarm")
    assert float(first["time_s"]) == alarms(finished)[0]["time_s"]
    with av.open(folder / "overlay.mp4") as video:
        stream = video.streams.video[0]
        assert (stream.codec.name, stream.pix_fmt, stream.frames) == ("h264", "yuv420p", 125)
        assert video.duration / av.time_base == pytest.approx(25)
    assert json.loads((folder / "summary.json").read_text())["verdict"] == "alarm"


def test_bad_inputs_get_a_line_each_and_the_rest_is_replayed(cli, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "words.mp4").write_text("words")
    (tmp_path / "bare").mkdir()
    write_image(tmp_path / "one.jpg", card())
    bad = [tmp_path / name for name in ("absent.mp4", "empty.mp4", "words.mp4", "bare", "one.jpg")]
    finished = cli("replay", *bad, quiet_clip(tmp_path / "good.mp4"), "--out", tmp_path / "out")
    errors = [line for line in finished.err.splitlines() if line.startswith("error: ")]
    assert (finished.status, len(errors)) == (1, len(bad))
    assert all(str(path) in line for path, line in zip(bad, errors, strict=True))
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["good", "index.html"]


def test_inputs_of_one_name_keep_their_own_results_also_across_runs(cli, tmp_path):
    clips = [quiet_clip(tmp_path / name) for name in ("a/cam.mp4", "b/CAM.mkv", "c/cam.mp4")]
    out = tmp_path / "out"
    cli("replay", *clips[:2], "--out", out)
    (out / "cam/alarm-007.jpg").touch()
    cli("replay", clips[2], "--out", out, "--no-video")
    cli("replay", clips[0], "--out", out)
    summaries = [json.loads(path.read_text()) for path in out.glob("*/summary.json")]
    assert sorted(summary["file"] for summary in summaries) == sorted(map(str, clips))
    assert not (out / "cam/alarm-007.jpg").exists()


def test_results_beside_the_footage_are_not_taken_for_footage(cli, tmp_path):
    quiet_clip(tmp_path / "day 1/двор 倉庫.mp4")
    for _ in range(2):
        assert "Read 1 of 1" in cli("replay", tmp_path, "--out", tmp_path).out
    assert (tmp_path / "двор 倉庫/report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
def test_names_that_look_like_urls_patterns_or_no_text_at_all(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["12:30.mp4", "cam%03d [1].mp4", os.fsdecode(b"k\xfcche.mp4")]
    for name in names:
        shutil.copy(quiet_clip(tmp_path / "clip.mp4"), name)
    finished = cli("replay", *names, "--out", "a:b")
    assert finished.status == 0, finished.err
    assert len(list(tmp_path.glob("a:b/*/overlay.mp4"))) == 3


def test_wildcards_work_where_the_shell_leaves_them(cli, tmp_path):
    for name in ("a.mp4", "b.mp4", "c.mkv"):
        quiet_clip(tmp_path / name)
    assert "Read 2 of 2" in cli("replay", tmp_path / "*.mp4").out
    quiet_clip(tmp_path / "day 1/d.mp4")
    assert "Read 1 of 1" in cli("replay", tmp_path / "day*").out


def test_a_url_is_refused_without_showing_its_password(cli):
    finished = cli("replay", "rtsp://viewer:hunter2@127.0.0.1/stream")
    assert finished.status == 1 and "use `run`" in finished.err
    assert "hunter2" not in finished.out + finished.err


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such pipes")
def test_a_pipe_is_refused_and_not_waited_for(cli, tmp_path):
    os.mkfifo(tmp_path / "live.ts")
    finished = cli("replay", tmp_path / "live.ts")
    assert finished.status == 1 and "live.ts: a pipe or a device" in finished.err


def test_an_image_folder_alarms_like_its_video(cli, tmp_path):
    for number, frame in enumerate(islice(open_recording(SAMPLE, 5).frames(), 70)):
        write_image(tmp_path / f"stills/{number}.bmp", frame.rgb(frame.size))
    finished = cli("replay", tmp_path / "stills", SAMPLE, "--json")
    from_stills, from_video = alarms(finished)
    assert from_stills["camera"] == "stills"
    assert from_stills["time_s"] == pytest.approx(from_video["time_s"], abs=0.61)
    assert "70 images, taken as 0.2 s apart" in finished.err


def test_a_quiet_result_that_proves_little_says_why(cli, tmp_path):
    dark = write_video(tmp_path / "dark.mp4", [card() // 50] * 40)
    for clip, alerts, caveat in [
        (SAMPLE, "confirm_seconds: 22", "ends on what may be smoke"),
        (dark, "alarm_area: 100%, warning_area: 100%", "ends on a picture too dark"),
        (quiet_clip(tmp_path / "short.mp4"), "", "too short for an alarm"),
    ]:
        finished = cli("replay", clip, "--config", settings_file(tmp_path, f"alerts: {{{alerts}}}"))
        assert finished.out.startswith("no alarm")
        assert caveat in finished.err


def test_lookout_images_are_a_minute_apart_and_play_as_a_time_lapse(cli, tmp_path):
    for number, picture in enumerate(drifting(5)):
        write_image(tmp_path / f"peak/{number}.png", picture)
    cli("replay", tmp_path / "peak", "--profile", "lookout", "--out", tmp_path)
    assert (tmp_path / "peak-2/area.csv").read_text().splitlines()[-1].startswith("240.000,")
    with av.open(tmp_path / "peak-2/overlay.mp4") as video:
        assert video.duration / av.time_base == pytest.approx(1)
    assert "use --profile lookout" in cli("replay", tmp_path / "peak", "--frame-interval", 60).err


def test_a_cameras_settings_apply_by_name_or_on_request(cli, tmp_path):
    config = settings_file(
        tmp_path,
        f"""cameras:
          Yard: {{source: 0, ignore: {{skip: {OVER_THE_SMOKE}}}}}
          gate: {{source: 1, zones: {{dock: {{polygon: {OVER_THE_SMOKE}}}}}}}""",
    )
    by_name = cli("replay", SAMPLE, "--json", "--config", config)
    assert (by_name.status, by_name.events) == (0, [])
    assert "settings of Yard" in by_name.err
    asked = cli("replay", SAMPLE, "--json", "--config", config, "--camera", "gate")
    assert [(alarm["camera"], alarm["zone"]) for alarm in alarms(asked)] == [("yard", "dock")]
    other = cli("replay", quiet_clip(tmp_path / "export.mp4"), "--config", config)
    assert "--camera Yard" in other.err and "--camera" not in by_name.err + asked.err
    unknown = cli("replay", SAMPLE, "--config", config, "--camera", "roof")
    assert unknown.err == "error: no camera is called roof; the cameras are Yard, gate\n"


def test_nobody_is_notified_unless_asked(cli, tmp_path):
    with Webhook() as webhook:
        config = settings_file(
            tmp_path, f"notify: {{destinations: {{hook: {{webhook: '{webhook.url}'}}}}}}"
        )
        assert alarms(cli("replay", SAMPLE, "--json", "--config", config))
        assert webhook.requests == []
        assert cli("replay", SAMPLE, "--config", config, "--notify", "--out", tmp_path).status == 0
        (message,) = webhook.received
    assert (message["type"], message["replay"]) == ("alarm", True)
    assert "replay" in message["text"] and message["snapshot_jpeg"]
    unheard = cli("replay", SAMPLE, "--config", config, "--notify")
    assert unheard.status == 1 and "cannot notify hook" in unheard.err


def test_the_output_is_the_same_on_any_number_of_cores(cli, tmp_path):
    clips = [SAMPLE, shutil.copy(SAMPLE, tmp_path / "copy.mp4")]
    one, many = (cli("replay", *clips, "--json", "--jobs", jobs) for jobs in (1, 6))
    assert one.out == many.out
    assert [alarm["camera"] for alarm in alarms(one)] == ["yard", "copy"]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal")
def test_on_a_terminal_an_event_gets_a_line_of_its_own_above_the_bar():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "monitor", "replay", SAMPLE]
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=os.environ | COLOUR_TERM):
        os.close(terminal)
        with os.fdopen(screen, "rb", 0) as reader, suppress(OSError):  # Linux ends it with EIO
            while part := reader.read(4096):
                shown += part
    first_event = next(line for line in shown.splitlines() if b"yard: smoke" in line)
    assert b"Replaying" in shown and b"Replaying" not in first_event


def test_a_folder_that_cannot_be_written_is_one_line(cli, tmp_path):
    (tmp_path / "file").touch()
    finished = cli("replay", quiet_clip(tmp_path / "a.mp4"), "--out", tmp_path / "file")
    assert (finished.status, len(finished.err.splitlines())) == (1, 1)
    assert str(tmp_path / "file") in finished.err


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_leaves_a_playable_video_and_an_honest_summary(tmp_path):
    image = write_image(tmp_path / "card.png", card())
    for number in range(3000):
        os.link(image, tmp_path / f"{number}.png")
    command = [sys.executable, "-m", "monitor", "replay", tmp_path, "--out", tmp_path / "out"]
    folder = tmp_path / "out" / tmp_path.name
    # A shell starts background jobs with Ctrl-C ignored, and their children inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        wait_until((folder / "area.csv").exists)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert "stopped at" in json.loads((folder / "summary.json").read_text())["error"]
    with av.open(folder / "overlay.mp4") as video:
        assert next(video.decode()).width
