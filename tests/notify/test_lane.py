from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.notify.lane import ALARM_SPACING_S, MOST_READY, OTHER_SPACING_S, SETTLE_S, Lane
from monitor.notify.message import Message


def message(kind, time_s=0):
    return Message({"type": kind, "time_s": time_s, "merged": 0}, b"jpeg")


def play(events, until_s, lane=None):
    """What a working destination gets, and when, of {second: type}."""
    lane, told = lane or Lane(), []
    for now in range(until_s):
        if now in events:
            lane.add(message(events[now], now), now, limited=True)
        lane.release_due(now)
        for ready in lane.ready[:]:
            told.append((now, ready))
            lane.done(ready)
    return told


def flapping(bad, good, period_s, until_s):
    return {s: good if s % period_s else bad for s in range(0, until_s, period_s // 2)}


def test_an_ordinary_day_passes_at_once():
    events = {0: "alarm", 60: "clear", 100: "alarm", 200: "clear", 5000: "alarm", 5100: "clear"}
    assert {now: sent.type for now, sent in play(events, 6000)} == events


def test_a_camera_that_drops_every_half_minute_sends_a_few_messages_an_hour():
    told = play(flapping("fault", "restored", 30, 3600), 3600 + int(OTHER_SPACING_S))
    assert len(told) <= 12
    assert told[-1][1].type == "restored"
    assert sum(1 + sent.fields["merged"] for _, sent in told if sent.type == "fault") == 120


def test_an_alarm_after_an_acknowledged_one_passes_even_in_a_flood():
    lane = Lane()
    play(flapping("alarm", "clear", 40, 400), 400, lane)
    lane.add(message("alarm"), 400, limited=True)
    assert not lane.ready
    lane.acknowledge()
    lane.add(message("clear"), 410, limited=True)
    lane.add(message("alarm"), 420, limited=True)
    assert [ready.type for ready in lane.ready] == ["alarm"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(*[st.sampled_from([1, 20, 40, 290, 400])] * 2, st.booleans()), min_size=1)
)
def test_no_alarm_is_lost_and_nobody_is_left_believing_all_is_well(cycles):
    events, now = {}, 0
    for lasts_s, pause_s, warned in cycles:
        if warned:
            events[now] = "warning"
        events[now + 1], events[now + 1 + lasts_s] = "alarm", "clear"
        now += 2 + lasts_s + pause_s
    told = play(events, now + int(SETTLE_S) + 2)

    alarms = [second for second, kind in events.items() if kind == "alarm"]
    sent_alarms = [(when, sent) for when, sent in told if sent.type == "alarm"]
    assert sum(1 + sent.fields["merged"] for _, sent in sent_alarms) == len(alarms)
    for second in alarms:
        last_word = [sent.type for when, sent in told if when <= second][-1]
        assert last_word == "alarm"
        heard = min(when for when, sent in sent_alarms if sent.fields["time_s"] >= second)
        assert heard - second <= ALARM_SPACING_S
    assert told[-1][1].type == "clear"


def test_a_long_outage_is_condensed_but_counts_every_alarm():
    lane = Lane()
    for now in range(500):
        lane.add(message("alarm"), now, limited=False)
        lane.add(message("clear"), now, limited=False)
    assert len(lane.ready) <= MOST_READY
    assert sum(1 + m.fields["merged"] for m in lane.ready if m.type == "alarm") == 500
    assert lane.ready[-1].type == "clear"
    assert sum(m.picture is not None for m in lane.ready) <= 3


def test_reminders_do_not_pile_up_or_outlive_the_alarm():
    lane = Lane()
    for now in range(5):
        lane.add(message("reminder"), now, limited=True)
    assert len(lane.ready) == 1
    lane.add(message("clear"), 6, limited=True)
    assert [ready.type for ready in lane.ready] == ["clear"]


def test_retries_back_off_but_news_is_tried_at_once():
    lane, waits = Lane([message("fault")]), []
    for _ in range(8):
        lane.failed(lane.ready[0], 0, may_skip=False)
        waits.append(lane.retry_at)
    assert waits == [1, 2, 4, 8, 16, 30, 30, 30]
    lane.add(message("restored"), 1, limited=True)
    assert lane.retry_at == 0
