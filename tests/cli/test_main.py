import os
import struct
import subprocess
import sys
import zlib

from monitor.cli import COMMANDS


def test_help_lists_every_command_and_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "monitor", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pydantic", "av", "cv2", "rich", "yaml"}


def test_bad_settings_are_one_line_and_no_traceback(program, tmp_path):
    (tmp_path / "site.yaml").write_text("alerts:\n  alarm_aera: 1%\n")
    finished = program("replay", "any.mp4", "--config", "site.yaml", cwd=tmp_path)
    assert (finished.status, finished.out) == (1, "")
    assert finished.err == (
        "error: site.yaml, line 2: alerts.alarm_aera: unknown key; did you mean alarm_area?\n"
    )


def test_a_name_that_the_terminal_cannot_show_is_escaped(program, tmp_path):
    finished = program(
        "init", "двор.yaml", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert finished.status == 0
    assert "\\u0434" in finished.out


def test_a_huge_image_is_refused_from_its_header(program, tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    (tmp_path / "1.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT\0"))
    assert "1.png: the picture has over 128 million pixels" in program("replay", tmp_path).err
