import subprocess
import sys

SCRIPT = """
import logging, pathlib, sys, threading, warnings
from monitor.live import logs
from monitor.redaction import keep_secret
from monitor.settings.source import SourceSettings

secret = "hun" + "ter/2"
keep_secret(SourceSettings(source="rtsp://cam/a", username="me", password=secret))
logs.LOG_BYTES = 2000
logs.log_to_console()
logs.log_to_file(pathlib.Path(sys.argv[1]))
for _ in range(500):
    logging.getLogger("library").warning("login %s", secret)
warnings.warn(secret)
thread = threading.Thread(target=int, args=[secret])
thread.start(), thread.join()
logs._LONGEST_FLUSH_S = 30
raise OSError(secret.replace("/", "%2F"))
"""


def test_logs_rotate_and_no_route_leaks_a_secret(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], capture_output=True, text=True)
    files = [path.read_text() for path in tmp_path.iterdir()]
    assert len(files) == 5
    assert max(map(len, files)) <= 2000
    for text in (done.stderr, "".join(files)):
        assert "hunter" not in text
        assert all(f"{line}***" in text for line in ("login ", "Warning: ", "10: '", "OSError: "))


def test_a_reader_that_has_paused_holds_up_nobody_who_logs():
    script = (
        "import logging; from monitor.live import logs; logs.log_to_console()\n"
        "for _ in range(5000): logging.warning('x' * 200)\n"
        "print('done', flush=True)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        assert process.stdout.readline().strip() == b"done"
        process.kill()
