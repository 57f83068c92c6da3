import csv
import io
import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.store.events import EventFilter, EventReader
from monitor.store.export import as_csv, as_json_lines
from tests.store.stock import NOON, event_at, open_store

CAMERAS, ZONES = ["yard", "it's", "склад"], ["all", "door"]
TYPES = ["warning", "alarm", "clear", "fault", "restored"]
moments = st.none() | st.integers(-10, 610).map(lambda m: NOON + timedelta(minutes=m))
filters = st.builds(
    EventFilter,
    *(st.lists(st.sampled_from(names), max_size=2) for names in ([*CAMERAS, "none"], ZONES, TYPES)),
    *(moments, moments),
    *[st.none() | st.booleans()] * 2,
)


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """Times are out of order, as after steps of the clock."""
    folder, pick, everything = tmp_path_factory.mktemp("store"), random.Random(0), []
    with open_store(folder) as store:
        for index in range(300):
            minutes = 2 * index if pick.random() < 0.9 else pick.randrange(600)
            kind = map(pick.choice, (TYPES, CAMERAS, ZONES))
            stored = store.add(event_at(minutes, *kind, box=(0.1, 0.2, 0.3, 0.4)))
            if pick.random() < 0.4:
                stored = replace(stored, acknowledged=NOON, false_alarm=pick.random() < 0.5)
                store.save_review(stored)
            everything.append(stored)
    return EventReader(folder), everything


def matches(stored, wanted):
    event = stored.event
    return (
        event.camera in (wanted.cameras or CAMERAS)
        and event.zone in (wanted.zones or ZONES)
        and event.type in (wanted.types or TYPES)
        and (wanted.since is None or event.time >= wanted.since)
        and (wanted.until is None or event.time < wanted.until)
        and wanted.acknowledged in (None, bool(stored.acknowledged))
        and wanted.false_alarm in (None, stored.false_alarm)
    )


@settings(derandomize=True, max_examples=80, deadline=None)
@given(filters, st.integers(10, 60))
def test_pages_and_exports_agree_with_a_plain_filter(stocked, wanted, page_size):
    reader, everything = stocked
    expected = [stored for stored in everything if matches(stored, wanted)]
    paged = []
    while page := reader.events(wanted, paged[-1].id if paged else None, page_size):
        assert len(page) <= page_size
        paged += page
    assert paged[::-1] == expected
    for limit in (None, page_size):
        lines = "".join(as_json_lines(reader, wanted, limit)).splitlines()
        newest = expected[-limit:] if limit else expected
        assert list(map(json.loads, lines)) == json.loads(json.dumps([s.to_dict() for s in newest]))


def test_an_export_longer_than_a_page_is_whole(tmp_path):
    with open_store(tmp_path) as store:
        for _ in range(4500):
            store.add(event_at())
    rows = csv.DictReader(io.StringIO("".join(as_csv(store, EventFilter()))))
    assert [int(row["id"]) for row in rows] == list(range(1, 4501))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_csv_holds_no_formula(tmp_path, name):
    with open_store(tmp_path) as store:
        store.add(event_at(0, "fault", name, name, cause=name))
    (row,) = csv.DictReader(io.StringIO("".join(as_csv(store, EventFilter()))))
    assert row["camera"] == row["zone"] == row["cause"] == f"'{name}"


def test_csv_keeps_awkward_text_in_its_cell(tmp_path):
    name = 'склад, "east";=1+1'
    with open_store(tmp_path) as store:
        store.add(event_at(0, "alarm", name, area=0.00005, box=(0.0, 0.1, 0.5, 1.0)))
    text = "".join(as_csv(store, EventFilter()))
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["camera"], row["box"], float(row["area"])) == (name, "0.0 0.1 0.5 1.0", 0.00005)


def test_no_name_leads_out_of_the_store(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "secret").touch()
    (tmp_path / "store" / "inside").touch()
    reader = EventReader(tmp_path / "store")
    assert reader.file("inside")
    assert not any(map(reader.file, [None, "", "../secret", str(tmp_path / "secret"), "missing"]))


def test_a_folder_with_an_awkward_name_works(tmp_path):
    with open_store(tmp_path / "50% #1 склад") as store:
        stored = store.add(event_at())
    assert store.events() == [stored]
