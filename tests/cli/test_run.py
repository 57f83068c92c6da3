import json
import os
import re
import signal
import socket
import subprocess
import time
from datetime import datetime
from urllib.parse import quote

import av
import pytest

from tests.servers.footage import clear_yard, smoking_yard
from tests.servers.program import COMMAND, Program
from tests.servers.rtsp import MISSING, PASSWORD, RtspServer
from tests.servers.waiting import wait_until

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@posix_only
@pytest.mark.skipif(bool(MISSING), reason=str(MISSING))
def test_smoke_over_rtsp_alarms_and_ctrl_c_finishes_the_clips(tmp_path):
    with RtspServer(tmp_path) as server:
        cameras = {c: server.camera(c, clear_yard(codec=c)) for c in ("h264", "hevc")}
        listed = {c: camera.settings | {"password": "${SECRET}"} for c, camera in cameras.items()}
        listed["locked"] = listed["h264"] | {"username": "nobody"}
        with Program(tmp_path, {"cameras": listed}, {"SECRET": PASSWORD}) as program:
            for codec, camera in cameras.items():
                wait_until(lambda codec=codec: program.frames_analysed()[codec])
                camera.footage = smoking_yard(codec=codec)
            alarms = [program.wait_for("alarm", codec) for codec in cameras]
            assert "refused the login" in program.wait_for("fault", "locked")["cause"]
            served = program.get("/metrics") + program.get("/healthz")
            cameras["hevc"].stalled = True
            status, seconds = program.stop(signal.SIGINT)

    assert (status, seconds < 5) == (0, True)
    assert "Traceback" not in program.log
    assert all(datetime.fromisoformat(alarm["time"]).tzinfo and alarm["box"] for alarm in alarms)
    clips = list((tmp_path / "recordings").rglob("*.mp4"))
    assert len(clips) == 2
    for clip in clips:
        with av.open(clip) as container:
            assert sum(1 for _ in container.decode(video=0)) > 30
    stored = [path.read_bytes() for path in (tmp_path / "recordings").rglob("*") if path.is_file()]
    written = b"".join(stored) + (program.log + served + json.dumps(program.events)).encode()
    assert PASSWORD.encode() not in written
    assert quote(PASSWORD, safe="").encode() not in written


@posix_only
def test_under_systemd_it_reports_reloads_on_sighup_and_stops_on_sigterm(tmp_path):
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        systemd.bind(address := str(tmp_path / "s"))
        systemd.settimeout(60)
        # Many, so that some are sure to be inside a read as the program exits.
        source = f"rtsp://127.0.0.1:{silent.getsockname()[1]}/a"
        cameras = {f"yard {index}": {"source": source} for index in range(32)}
        with Program(tmp_path, {"cameras": cameras}, {"NOTIFY_SOCKET": address}) as program:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            program.write({"camras": cameras})
            wait_until(lambda: program.log.count("not reloaded") == 1)
            program.process.send_signal(signal.SIGHUP)
            wait_until(lambda: program.log.count("not reloaded") == 2)
            status, seconds = program.stop(signal.SIGTERM)
    assert (status, seconds < 5) == (0, True)
    assert "not reloaded" in (tmp_path / "recordings" / "monitor.log").read_text()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("absent.mp4", "absent.mp4: No such file"),
        ("me:hunter@cam/stream", "starts with one of rtsp://"),
        ("text.mp4", "text.mp4"),
        ("empty.yaml", "no cameras"),
    ],
)
def test_a_hopeless_target_is_one_line(tmp_path, target, message):
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "empty.yaml").write_text("")
    done = subprocess.run([*COMMAND, "run", target], cwd=tmp_path, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, message in line, "hunter" in line) == (1, True, False)


@posix_only
def test_the_demo_alarms_serves_its_page_and_leaves_nothing(tmp_path):
    started_s = time.monotonic()
    with subprocess.Popen(
        [*COMMAND, "demo", "--json"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as demo:
        alarm = next(event for event in map(json.loads, demo.stdout) if event["type"] == "alarm")
        demo.send_signal(signal.SIGINT)
        said = demo.stderr.read()
    assert (demo.returncode, alarm["camera"]) == (0, "yard")
    assert time.monotonic() - started_s > 5
    assert re.search(r"http://\S+:\d+/", said)
    assert "The demo ends in 25 s" in said
    assert list(tmp_path.iterdir()) == []
