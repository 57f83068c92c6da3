import csv
import io
import json
import time
from contextlib import closing
from email import message_from_bytes
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from websockets.sync.client import connect

from monitor.store.database import connect_to_write
from monitor.web import pictures
from tests.servers.footage import SMALL
from tests.servers.rtsp import PASSWORD
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook
from tests.web.site import Site

ODD = "../Küche <b>&#?"


@pytest.fixture(scope="module")
def burning(tmp_path_factory):
    """`ODD` is in alarm and `hall` is clear."""
    with Site(tmp_path_factory.mktemp("site")) as site:
        site.write(ODD, "hall")
        site.start()
        site.alarm = site.smoke(ODD)
        yield site


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def parts_of(response):
    head = f"Content-Type: {response.headers['content-type']}\r\n\r\n".encode()
    return {
        part.get_param("name", header="content-disposition"): part
        for part in message_from_bytes(head + response.content).get_payload()
    }


def test_the_status_is_the_same_by_request_and_by_socket(burning):
    with connect(f"ws{burning.url.removeprefix('http')}api/live", proxy=None) as socket:
        pushed = json.loads(socket.recv())
        with pytest.raises(TimeoutError):
            socket.recv(timeout=0.6)  # nothing piles up for a browser that does not answer
        socket.send("next")
        assert json.loads(socket.recv())["time"] > pushed["time"]
    for status in (pushed, burning.get("status")):
        assert {c["name"]: c["state"] for c in status["cameras"]} == {ODD: "alarm", "hall": "clear"}
        assert [event["id"] for event in status["open_events"]] == [burning.alarm["id"]]


def test_the_manual_lists_every_route(burning):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    routes = {
        f"{method.upper()} {path.format(event_id='ID', kind='clip')}"
        for path, methods in burning.get("openapi.json")["paths"].items()
        for method in methods
    }
    assert {route for route in routes if f"`{route}`" not in manual} == set()


def test_health_and_metrics(burning):
    assert burning.client.get("healthz").json() == {"status": "ok"}
    assert 'smoke_monitor_frames_analyzed_total{camera="hall"' in burning.client.get("metrics").text


def test_a_picture_shows_the_mask_unless_asked_not_to(burning):
    def redness(mask):
        jpeg = burning.client.get("api/picture", params={"camera": ODD, "mask": mask}).content
        picture = decoded(jpeg).astype(int)
        assert picture.shape[1::-1] == SMALL
        return (picture[..., 2] - picture[..., 0]).mean()

    assert redness(True) > redness(False) + 0.5


def test_one_request_brings_every_camera_that_has_a_newer_picture(burning):
    def ask(*wanted):
        return burning.client.post("api/pictures", json=wanted)

    parts = parts_of(ask({"camera": "hall"}, {"camera": "gone"}, {"camera": ODD}))
    assert list(parts) == ["0", "2"]
    assert decoded(parts["2"].get_payload(decode=True)).shape[1::-1] == SMALL

    def unchanged():
        seen = parts_of(ask({"camera": "hall"}))["0"].get_filename()
        return ask({"camera": "hall", "after": seen}).status_code == 204

    wait_until(unchanged, "a picture to be left out")


def test_nothing_is_drawn_while_nobody_looks(burning, monkeypatch):
    drawn, encode = [], pictures.encode_jpeg
    monkeypatch.setattr(pictures, "encode_jpeg", lambda *a: drawn.append(1) or encode(*a))
    burning.get("status")
    seen_s = burning.monitor.statuses()["hall"].analysis.frame.time_s
    wait_until(lambda: burning.monitor.statuses()["hall"].analysis.frame.time_s > seen_s + 0.5)
    assert not drawn
    burning.client.post("api/pictures", json=[{"camera": "hall"}] * 3)
    assert len(drawn) == 1


def test_events_are_filtered_and_paged(burning):
    assert [e["id"] for e in burning.get("events", type="alarm")["events"]] == [burning.alarm["id"]]
    assert burning.get("events", camera="hall") == {"events": [], "next": None}
    assert not burning.get("events", until="2020-01-01T00:00Z")["events"]
    everything, paged, query = burning.get("events")["events"], [], {"limit": 1}
    while query.get("before", True):
        page = burning.get("events", **query)
        paged, query["before"] = paged + page["events"], page["next"]
    assert [e["id"] for e in paged] == [e["id"] for e in everything]


def test_the_snapshot_and_the_clip_are_served_with_ranges(burning):
    event = f"api/events/{burning.alarm['id']}"
    assert decoded(burning.client.get(f"{event}/snapshot").content).size
    start = burning.client.get(f"{event}/clip", headers={"Range": "bytes=4-7"})
    assert (start.status_code, start.content) == (206, b"ftyp")
    assert burning.client.get(f"{event}/clip", params={"version": "older"}).status_code == 404


def test_no_path_leads_out_of_the_store(burning):
    alarm = burning.alarm

    def store_snapshot_as(name):
        with closing(connect_to_write(burning.monitor.outputs.store.folder)) as store, store:
            store.execute("UPDATE events SET snapshot = ? WHERE id = ?", (name, alarm["id"]))

    for name in ("../site.yaml", str(burning.path)):
        store_snapshot_as(name)
        assert burning.client.get(f"api/events/{alarm['id']}/snapshot").status_code == 404
    store_snapshot_as(alarm["snapshot"])
    for path in ("js/%2e%2e/%2e%2e/app.py", "api/events/1/..%2fsite.yaml", alarm["clip"]):
        assert burning.client.get(path).status_code == 404


def test_the_spreadsheet_export_is_marked_as_utf_8(burning):
    content = burning.client.get("api/events/export", params={"type": "alarm"}).content
    assert content.startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert row["camera"] == ODD


def test_marked_clips_feed_evaluate_and_calibrate(burning, cli, tmp_path):
    listed = tmp_path / "clips.csv"

    def export(marked):
        mark = f"api/events/{burning.alarm['id']}/false-alarm"
        burning.client.put(mark, json={"marked": marked}).raise_for_status()
        listed.write_bytes(burning.client.get("api/events/export?format=clips").content)
        return [row["truth"] for row in csv.DictReader(io.StringIO(listed.read_text("utf-8")))]

    assert export(marked=False) == ["smoke"]
    assert cli("evaluate", listed, "--config", burning.path).status == 0
    assert export(marked=True) == ["clear"]
    assert cli("evaluate", listed, "--config", burning.path).status == 0
    proposal = cli("calibrate", listed, "--config", burning.path)
    assert list(yaml.safe_load(proposal.out)["cameras"]) == [ODD], proposal.err


@pytest.mark.parametrize("seconds", [60, 3600, 604800])
def test_the_history_holds_the_smoke_and_no_reading_from_before_the_start(burning, seconds):
    areas = [area for _, area in burning.get("history", camera=ODD, seconds=seconds)["points"]]
    assert max(area or 0 for area in areas) >= 0.99 * burning.alarm["area"]
    assert len(areas) <= 600 and (seconds == 60 or areas[0] is None)


def test_what_if_replays_the_history_under_other_thresholds(burning):
    query = {"camera": ODD}
    answer = burning.client.post("api/what-if", params=query, json={"alarm_area": "90%"}).json()
    assert "alarm" in [level for _, level in answer["saved"]]
    assert (answer["proposed"], answer["thinned"]) == ([], False)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "reason"),
    [
        ("GET", "history?camera=gone", None, 404, "no camera of that name"),
        ("GET", "history?camera=hall&seconds=nan", None, 422, "seconds"),
        ("GET", "events?limit=5000", None, 422, "limit"),
        ("GET", "events?since=yesterday", None, 422, "since"),
        ("GET", "events?since=0001-01-01", None, 422, "since: year"),
        ("GET", "history?camera=hall&zone=roof", None, 404, "no zone of that name, only all"),
        ("GET", f"events/{10**30}", None, 404, "no such event"),
        ("POST", "events/999/acknowledge", None, 404, "no such event"),
        ("PUT", "snooze?camera=hall", {"seconds": 10**9}, 422, "seconds"),
        ("POST", "what-if?camera=hall", {"alarm_area": 2}, 422, "write 2%"),
        ("PUT", "snooze?camera=hall", None, 415, "Content-Type: application/json"),
        ("POST", "what-if?camera=hall", {"warning_area": "2%"}, 422, "above alarm_area"),
        ("POST", "what-if?camera=hall&zone=roof", {}, 404, "no zone of that name"),
        ("POST", "pictures", [{"camera": "hall"}] * 257, 422, "at most 256"),
    ],
)
def test_a_bad_request_is_told_its_fault(burning, method, path, body, status, reason):
    response = burning.client.request(method, f"api/{path}", json=body)
    assert response.status_code == status
    assert reason in response.json()["detail"]


def test_a_body_that_is_not_json_is_called_so(burning):
    declared = {"Content-Type": "application/json"}
    response = burning.client.put("api/snooze?camera=hall", content="{seconds", headers=declared)
    assert "not JSON" in response.json()["detail"]


def test_a_lost_camera_gives_its_cause_and_no_old_picture_or_secret(site, monkeypatch):
    monkeypatch.setattr("monitor.live.camera.OUTAGE_GRACE_S", 0.1)
    monkeypatch.setattr(pictures, "_OLD_S", 0)
    site.write("yard")
    site.start()
    site.cameras["yard"].down = True
    (fault,) = wait_until(lambda: site.get("events", type="fault")["events"][-1:])
    wait_until(lambda: site.client.get("api/picture?camera=yard").status_code == 503)
    assert site.get("status")["cameras"][0]["fault"]
    assert site.client.get("healthz").json() == {"status": "degraded"}
    marking = site.client.put(f"api/events/{fault['id']}/false-alarm", json={"marked": True})
    assert marking.status_code == 409
    for path in ("api/status", "api/events", "api/tuning?camera=yard", "metrics"):
        assert PASSWORD not in site.client.get(path).text


def test_a_snooze_ends_by_itself_and_acknowledging_stops_reminders(site):
    webhook = site.enter_context(Webhook())
    notify = {"reminder_seconds": 0.3, "destinations": {"hook": {"webhook": webhook.url}}}
    site.write("yard", notify=notify)
    site.start()
    site.client.put("api/snooze?camera=yard", json={"seconds": 600}).raise_for_status()
    alarm = site.smoke("yard")
    assert site.get("status")["cameras"][0]["snoozed_until"] and not webhook.received
    site.client.put("api/snooze?camera=yard", json={"seconds": 0.2})
    wait_until(lambda: webhook.types[:2] == ["alarm", "reminder"])
    assert site.get("status")["cameras"][0]["snoozed_until"] is None
    site.client.post(f"api/events/{alarm['id']}/acknowledge").raise_for_status()
    sent = len(webhook.received)
    time.sleep(1.5)
    assert len(webhook.received) <= sent + 1  # one may have been on its way
    assert site.get(f"events/{alarm['id']}")["acknowledged"]
