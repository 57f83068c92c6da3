import time
from dataclasses import replace

import pytest

from monitor.outputs.incidents import MAX_SNOOZE_S
from monitor.store.events import EventFilter
from tests.outputs.rig import Rig, analysis_of, settings_for, to_webhook
from tests.servers.waiting import wait_until
from tests.servers.webhook import Webhook

SQUARE = {"polygon": [[0, 0], [1, 0], [1, 1]]}


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


def reminders(webhook, camera):
    return [b for b in webhook.received if (b["type"], b["camera"]) == ("reminder", camera)]


def test_reminders_repeat_until_the_alarm_is_acknowledged(tmp_path, webhook):
    notify = to_webhook(webhook, reminder_seconds=0.1)
    with Rig(tmp_path, cameras=["yard", "hall"], notify=notify) as rig:
        alarm_id = rig.raise_("alarm")
        rig.raise_("alarm", "hall")
        wait_until(lambda: len(reminders(webhook, "yard")) >= 2)
        assert rig.acknowledge(alarm_id)
        others = len(reminders(webhook, "hall"))
        wait_until(lambda: len(reminders(webhook, "hall")) >= others + 2)
        count = len(reminders(webhook, "yard"))
        wait_until(lambda: len(reminders(webhook, "hall")) >= others + 4)
        assert len(reminders(webhook, "yard")) == count
    assert reminders(webhook, "yard")[0]["id"] == alarm_id
    assert "snapshot_jpeg" in reminders(webhook, "yard")[0]


def test_an_alarm_and_its_acknowledgement_outlast_a_restart(tmp_path):
    with Rig(tmp_path, cameras=["yard", "hall"]) as rig:
        rig.raise_("warning")
        rig.acknowledge(rig.raise_("alarm"))
        rig.raise_("fault")
        rig.raise_("alarm", "hall")
        rig.raise_("clear", "hall")
    with Rig(tmp_path, cameras=["yard", "hall"]) as rig:
        assert (rig.open_levels("yard"), rig.open_levels("hall")) == ({"all": "alarm"}, {})
        alarm, fault = rig.open_events()
        assert alarm.acknowledged
        assert (fault.event.cause, fault.acknowledged) == ("the stream was lost", None)


def test_a_fault_from_the_last_run_stands_while_the_picture_is_unusable(tmp_path):
    with Rig(tmp_path) as rig:
        rig.raise_("fault")
    with Rig(tmp_path) as rig:
        rig.analysis("yard", replace(analysis_of("yard", "warning", event="warning"), trouble="x"))
        wait_until(lambda: rig.announced)
        rig.raise_("clear")
    assert [event["type"] for event in rig.announced] == ["warning", "clear", "restored"]


def test_a_fault_from_the_last_run_is_restored_by_the_first_picture(tmp_path, webhook):
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.raise_("fault")
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.see()
        rig.see()
        wait_until(lambda: "restored" in webhook.types)
    assert [event["type"] for event in rig.announced] == ["restored"]


def test_marking_a_false_alarm_acknowledges_it_and_can_be_undone(tmp_path):
    with Rig(tmp_path) as rig:
        alarm_id = rig.raise_("alarm")
        rig.raise_("clear")
        assert rig.mark_false_alarm(alarm_id)
        assert rig.acknowledge(alarm_id)
        (marked,) = rig.store.events(EventFilter(false_alarm=True))
        assert marked.id == alarm_id
        assert rig.mark_false_alarm(alarm_id, False)
        assert not rig.store.event(alarm_id).false_alarm
        assert rig.store.event(alarm_id).acknowledged == marked.acknowledged is not None
        assert not rig.acknowledge(999)
        assert not rig.acknowledge(10**30)


def test_a_snooze_stores_but_tells_only_of_what_is_still_there_when_it_ends(tmp_path, webhook):
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.snooze("yard", 3600)
        ids = [rig.raise_(kind) for kind in ("alarm", "clear", "alarm")]
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        assert rig.snoozes()["yard"].timestamp() == pytest.approx(time.time() + 3600, abs=120)
        assert len(rig.store.events()) == 3
        assert not webhook.received
        rig.snooze("yard", 0.2)
        wait_until(lambda: webhook.received)
        assert not rig.snoozes()
    assert [(body["type"], body["id"]) for body in webhook.received] == [("alarm", ids[-1])]


@pytest.mark.parametrize("kinds", [("alarm", "clear"), ("fault", "fault", "restored")])
def test_whoever_heard_of_trouble_hears_of_its_end_during_a_snooze(tmp_path, webhook, kinds):
    with Rig(tmp_path, notify=to_webhook(webhook)) as rig:
        rig.raise_(kinds[0])
        rig.snooze("yard", 3600)
        for kind in kinds[1:]:
            rig.raise_(kind)
        rig.settle()
    assert webhook.types == [kinds[0], kinds[-1]]


def test_a_clock_set_back_does_not_lengthen_a_snooze(tmp_path, monkeypatch):
    with Rig(tmp_path) as rig:
        rig.snooze("yard", 0.1)
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    with Rig(tmp_path) as rig:
        wait_until(lambda: not rig.snoozes(), timeout_s=10)


@pytest.mark.parametrize("seconds", [-1, MAX_SNOOZE_S + 1, float("nan")])
def test_a_snooze_has_limits(tmp_path, seconds):
    with Rig(tmp_path) as rig, pytest.raises(ValueError, match="snooze"):
        rig.snooze("yard", seconds)


def test_removing_a_zone_ends_its_alarm_without_claiming_all_clear(tmp_path, webhook):
    cameras = {"yard": {"zones": {"door": SQUARE, "roof": SQUARE}}}
    with Rig(tmp_path, cameras=cameras, notify=to_webhook(webhook)) as rig:
        rig.raise_("alarm", zone="door")
        rig.raise_("alarm", zone="roof")
        cameras = {"yard": {"zones": {"roof": SQUARE}}}
        rig.apply(settings_for(tmp_path, cameras, notify=to_webhook(webhook)))
        wait_until(lambda: "clear" in webhook.types)
        assert rig.open_levels("yard") == {"roof": "alarm"}
    (ending,) = [body for body in webhook.received if body["type"] == "clear"]
    assert ending["text"].startswith("No longer watched: yard")
