import json
import shutil

import cv2
import numpy as np
import pytest
import yaml

from monitor.capture.recordings import open_recording
from monitor.demo import SAMPLE
from monitor.detection.stills import segment_still

CAMERAS = "cameras:\n  hall: {source: 0}\n  '-1 garage': {source: 1}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copy(SAMPLE, tmp_path / "yard.mp4")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_evaluate_scores_each_clip_by_its_label_and_goes_on_past_a_missing_one(cli, folder):
    (folder / "clips.csv").write_text(
        "file,truth,tags,onset_s\nyard.mp4,smoke,day,4\ngone.mp4,clear,,\nyard.mp4,clear,day,\n"
    )
    done = cli("evaluate", "clips.csv", "--out", "scores")
    assert done.status == 1
    assert "gone.mp4" in done.err
    assert "found after" in done.out
    assert "FALSE ALARM" in done.out
    totals = json.loads((folder / "scores/scores.json").read_text())["totals"]
    assert (totals["site smoke"]["found"], totals["site smoke"]["false_alarms"]) == (1, 0)
    assert (totals["site #day"]["clips"], totals["site #day"]["false_alarms"]) == (2, 1)
    assert cv2.imread("scores/failures.jpg").any()


def test_evaluate_averages_images_against_their_masks(cli, folder):
    *_, smoky = (f.rgb((320, 180)) for f in open_recording(SAMPLE, 1).frames() if f.time_s < 15)
    found = segment_still(smoky).mask
    assert found.any()
    for name, truth in [("same", found), ("opposite", ~found)]:
        for kind, image in [("images", smoky[..., ::-1]), ("masks", truth * np.uint8(255))]:
            (folder / kind).mkdir(exist_ok=True)
            cv2.imwrite(f"{kind}/{name}.png", image)
    assert json.loads(cli("evaluate", ".", "--json").out)["means"]["f1"] == pytest.approx(0.5)


def test_calibrate_proposes_settings_that_keep_a_chimney_quiet(cli, folder):
    (folder / "clips.csv").write_text("file,truth,scene\nyard.mp4,clear,'-1 garage\n")
    (folder / "site.yaml").write_text(CAMERAS)
    proposed = cli("calibrate", "clips.csv", "--config", "site.yaml").out
    assert "False alarms with the present settings: 1" in proposed
    (folder / "quiet.yaml").write_text(yaml.dump(yaml.safe_load(proposed)["cameras"]["-1 garage"]))
    replayed = cli("replay", "yard.mp4", "--config", "quiet.yaml", "--json")
    assert replayed.status == 0
    assert "alarm" not in [event["type"] for event in replayed.events]


def test_calibrate_refuses_the_clips_of_another_camera(cli, folder):
    (folder / "clips.csv").write_text("file,truth,scene\nyard.mp4,clear,'-1 garage\n")
    (folder / "site.yaml").write_text(CAMERAS)
    done = cli("calibrate", "clips.csv", "--config", "site.yaml", "--camera", "hall")
    assert done.status != 0
    assert "no clear clips from the camera hall" in done.err


def test_calibrate_keeps_stated_keys_and_says_when_it_saw_nothing(cli, folder):
    (folder / "night").mkdir()
    for minute in range(4):
        cv2.imwrite(f"night/{minute}.png", np.full((48, 64), minute, np.uint8))
    zone = "{polygon: [[0, 0], [1, 0], [1, 1]], alerts: {confirm_seconds: 7}}"
    (folder / "site.yaml").write_text(f"zones: {{hill: {zone}}}")
    proposed = cli("calibrate", "night", "--config", "site.yaml", "--profile", "lookout").out
    assert "too dark" in proposed
    assert yaml.safe_load(proposed)["zones"]["hill"]["alerts"]["confirm_seconds"] == 7
