import math

import pytest

from monitor.alerts.events import Event
from monitor.evaluation.clip_list import LabelledClip
from monitor.evaluation.scoring import ClipScore, Totals, breakdown

INSIDE, ELSEWHERE = (0.4, 0.4, 0.6, 0.6), (0.7, 0.7, 0.9, 0.9)


def scored(alarms, truth="smoke", **labels):
    clip = LabelledClip(file="a.mp4", truth=truth, onset_s=600, box=(0, 0, 0.5, 0.5), **labels)
    score = ClipScore(clip, duration_s=1800)
    for time_s, box in alarms:
        score.add_alarm(Event("alarm", "a", time_s, box=box))
    return score


@pytest.mark.parametrize(
    ("alarms", "profile", "delay_s", "false_alarms"),
    [
        ([(604, INSIDE), (700, INSIDE)], "site", 4, 0),
        ([(599.5, INSIDE)], "site", 0, 0),
        ([(598, INSIDE)], "site", math.inf, 1),
        ([(480, INSIDE)], "lookout", 0, 0),
        ([(604, ELSEWHERE), (650, INSIDE)], "site", 50, 1),
    ],
)
def test_an_alarm_is_true_if_it_is_in_time_and_in_place(alarms, profile, delay_s, false_alarms):
    score = scored(alarms, profile=profile)
    assert (score.delay_s, len(score.false_alarms)) == (delay_s, false_alarms)


def test_a_miss_counts_as_an_endless_delay():
    quick, slow, missed = scored([(601, INSIDE)]), scored([(609, INSIDE)]), scored([])
    assert Totals.of([quick, slow, missed]).median_delay_s == 9
    assert Totals.of([quick, missed]).median_delay_s is None


def test_totals_by_truth_and_tag():
    noisy = scored([(1, INSIDE), (700, INSIDE)], "clear", tags="night rain")
    totals = breakdown([noisy, scored([], "clear"), scored([(1, INSIDE)], "mist")])
    assert list(totals) == ["site clear", "site mist", "site #night", "site #rain"]
    clear = totals["site clear"]
    assert (clear.clips_with_false_alarms, clear.false_alarms_per_clip) == (1, 1)
    assert (clear.false_alarms_per_hour, totals["site #night"].false_alarms_per_hour) == (2, 4)
