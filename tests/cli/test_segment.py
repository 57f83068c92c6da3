from dataclasses import replace

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from monitor.cli import app
from monitor.detection.stills import segment_still
from monitor.errors import UserError
from tests.tsdpc.scenes import scene


def segment(*arguments):
    return CliRunner().invoke(app, ["segment", *map(str, arguments)], catch_exceptions=False)


def save(path, rgb):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, rgb[..., ::-1])[1])
    return path


def read(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (241, 323), (1300, 700)])
def test_writes_the_mask_at_the_images_size_and_a_sheet(tmp_path, out, shape):
    image = scene(0, *shape)[0]
    result = segment(save(tmp_path / "fumée.png", image), "--out", out, "--explain")
    assert result.exit_code == 0
    assert names(out) == ["fumée-explain.png", "fumée.png"]
    assert np.array_equal(read(out / "fumée.png"), segment_still(image).mask * 255)


def test_smoke_is_white_and_its_area_is_printed(tmp_path, out, monkeypatch):
    image = scene(0)[0]
    left_quarter = np.broadcast_to(np.arange(160) < 40, (120, 160))
    found = replace(segment_still(image), mask=left_quarter)
    monkeypatch.setattr("monitor.segmenting.segment_still", lambda _: found)
    assert "smoke 25.0%" in segment(save(tmp_path / "a.png", image), "--out", out).stdout
    assert np.array_equal(read(out / "a.png"), left_quarter * 255)


def test_paper_method_writes_the_brighter_cluster_white(tmp_path, out):
    image = np.full((90, 120, 3), 210, np.uint8)
    image[20:60, 30:70] = 40, 90, 30
    result = segment(save(tmp_path / "a.png", image), "--out", out, "--method", "paper")
    assert "2 clusters" in result.stdout
    assert np.array_equal(read(out / "a.png"), (image[..., 0] == 210) * 255)


def test_images_of_one_name_each_keep_their_mask(tmp_path, out):
    for width, name in enumerate(["one/a.jpg", "one/A.png", "two/a-2.png", "two/a.png"], start=20):
        save(tmp_path / name, scene(0, 20, width)[0])
    for _ in range(2):  # a second run replaces the first one's files
        assert segment(tmp_path / "one", tmp_path / "two", "--out", out).exit_code == 0
        widths = {name: read(out / name).shape[1] for name in names(out)}
        assert widths == {"a.png": 20, "A-3.png": 21, "a-2.png": 22, "a-4.png": 23}


def test_only_its_own_files_are_ever_replaced(tmp_path):
    photo, other = save(tmp_path / "a.png", scene(0)[0]), save(tmp_path / "a-2.png", scene(1)[0])
    before = photo.read_bytes(), other.read_bytes()
    assert "a-3.png" in segment(photo, "--out", tmp_path).stdout
    assert "a-3-2.png" in segment(tmp_path / "a-3.png", "--out", tmp_path).stdout
    assert len(segment(tmp_path, "--out", tmp_path).stdout.splitlines()) == 2
    assert (photo.read_bytes(), other.read_bytes()) == before


def test_each_bad_input_gets_one_line_and_the_rest_are_done(tmp_path, out):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "notes.png").write_text("not a picture")
    (tmp_path / "bare").mkdir()
    bad = [tmp_path / name for name in ["bare", "missing.jpg", "empty.jpg", "notes.png"]]
    result = segment(*bad, save(tmp_path / "good.jpg", scene(0)[0]), "--out", out)
    assert result.exit_code == 1
    for line, path in zip(result.stderr.splitlines(), bad, strict=True):
        assert line.startswith(f"error: {path}: ")
    assert names(out) == ["good.png"]


def test_wildcards_work_where_the_shell_leaves_them(tmp_path, out):
    for name in ("a.jpg", "b.jpg", "c.bmp"):
        save(tmp_path / name, scene(0)[0])
    assert segment(tmp_path / "*.jpg", "--out", out).exit_code == 0
    assert names(out) == ["a.png", "b.png"]


def test_out_must_be_a_folder(tmp_path):
    photo = save(tmp_path / "a.png", scene(0)[0])
    with pytest.raises(UserError, match="needs a folder"):
        segment(photo, "--out", photo)
