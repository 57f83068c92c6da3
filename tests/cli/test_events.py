import csv
import io
from datetime import datetime, timedelta

import pytest

from tests.outputs.rig import Rig
from tests.servers.waiting import wait_until
from tests.store.stock import NOON, event_at, open_store


@pytest.fixture
def folder(tmp_path):
    an_hour_ago = (datetime.now().astimezone() - NOON) / timedelta(minutes=1) - 60
    with open_store(tmp_path / "recordings") as store:
        store.add(event_at(an_hour_ago - 3000, "alarm", "склад", area=0.02))
        store.add(event_at(an_hour_ago - 2999, "clear", "склад"))
        store.add(event_at(an_hour_ago, "fault", "yard", cause="the stream was lost"))
    return store.folder


def test_the_list_is_readable_and_finds_the_store_from_the_settings(cli, folder):
    settings = folder.with_name("site.yaml")
    settings.write_text("cameras: {yard: {source: 0, username: me, password: '${NOT_SET_HERE}'}}")
    alarm, _, fault = cli("events", settings).out.splitlines()
    assert "ALARM     склад: smoke over 2.0% of the view" in alarm
    assert fault.endswith("yard: the stream was lost")


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", [1, 2, 3]),
        ("--camera склад", [1, 2]),
        ("--type alarm --type fault", [1, 3]),
        ("--since 2h", [3]),
        ("--since 2000-01-31 --until 1d", [1, 2]),
        ("--limit 2", [2, 3]),
        ("--false-alarms", []),
    ],
)
def test_filters(cli, folder, options, ids):
    assert [e["id"] for e in cli("events", folder, "--json", *options.split()).events] == ids


def test_a_csv_file_opens_in_a_spreadsheet(cli, folder):
    out = folder / "events.csv"
    assert cli("events", folder, "--format", "csv", "--out", out).status == 0
    assert out.read_bytes().startswith(b"\xef\xbb\xbfid,time,type,camera")
    assert "склад" in out.read_text(encoding="utf-8-sig")


@pytest.mark.parametrize(
    ("name", "start"), [("a.csv", "\ufeffid,"), ("a.jsonl", '{"type"'), ("a.txt", "     1  20")]
)
def test_the_file_name_chooses_the_format(cli, folder, name, start):
    cli("events", folder, "--out", folder / name)
    text = (folder / name).read_text(encoding="utf-8")
    assert text.startswith(start)
    assert "\x1b" not in text


def test_marked_clips_are_listed_as_clear_while_the_monitor_runs(cli, tmp_path):
    with Rig(tmp_path, storage={"clip_after_seconds": 0}) as rig:
        ids = []
        for start_s in (100, 200):
            for second in range(start_s, start_s + 10):
                rig.see(time_s=second)
            ids.append(rig.raise_("alarm", time_s=start_s + 10))
            wait_until(lambda: rig.store.event(ids[-1]).clip)
            rig.raise_("clear", time_s=start_s + 11)
        rig.mark_false_alarm(ids[0])
        text = cli("events", tmp_path, "--format", "clips").out
    assert text.startswith("file,truth,profile,scene,tags,onset_s,box")
    false, real = (list(row.values()) for row in csv.DictReader(io.StringIO(text)))
    assert false[0] == str(rig.store.file(rig.store.event(ids[0]).clip))
    assert false[1:] == ["clear", "site", "yard", "false-alarm", "", ""]
    assert real[1:] == ["smoke", "site", "yard", "alarm", "7.0", "0.25 0.2 0.5 0.6"]


def test_mistakes_are_named(cli, folder):
    assert "no store here" in cli("events", folder.parent).err
    assert "30m, 12h or 7d" in cli("events", folder, "--since", "yesterday").err
    assert "No such file" in cli("events", folder, "--out", folder / "no" / "such.csv").err
    assert "yard, склад" in cli("events", folder, "--camera", "Yard").err
    (folder / "smoke-monitor.db").write_bytes(b"junk" * 2000)
    result = cli("events", folder)
    assert (result.status, "cannot be read" in result.err) == (1, True)
