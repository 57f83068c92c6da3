import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.settings.editing import with_value, without_key

TYPED = """\
# Our cameras
cameras:
    yard:   # by the gate
        source: "rtsp://192.0.2.10/a#b"
        password: ${YARD}
        alerts:
            alarm_area:    2%   # tuned in March
        ignore:
            chimney:   # the bakery
                - [0, 0]  # top left
                - [1, 0]
                - [1, 1]
            kettle: [[0, 0], [1, 0], [1, 1]]

    # Indoors
    01: {source: 0, password: 0123, alerts: {alarm_area: 3%, confirm_seconds: 5}}
    hall:
        alerts:
        note: |
            two
            lines
web: {}
"""


def load(text):
    return yaml.load(text, yaml.BaseLoader)


def comments(text):
    return sorted(re.findall(r"(?<!\S)#[^\r\n]*", text))


def test_a_changed_value_is_the_only_change():
    edited = with_value(TYPED, ["cameras", "yard", "alerts", "alarm_area"], "4.5%")
    assert edited == TYPED.replace("2% ", "4.5% ")


def test_a_new_key_follows_the_style_of_its_section():
    edited = with_value(TYPED, ["cameras", "01", "alerts", "clear_seconds"], 9)
    assert edited == TYPED.replace("confirm_seconds: 5}", "confirm_seconds: 5, clear_seconds: 9}")
    edited = with_value(TYPED, ["cameras", "yard", "alerts", "clear_seconds"], 9)
    assert edited == TYPED.replace("March\n", "March\n            clear_seconds: 9\n")


def test_a_removed_key_leaves_its_comments():
    edited = without_key(TYPED, ["cameras", "yard", "ignore", "chimney"])
    assert list(load(edited)["cameras"]["yard"]["ignore"]) == ["kettle"]
    assert comments(edited) == comments(TYPED)


@pytest.mark.parametrize("borrowing", ["{alerts: *usual}", "{<<: *first}", "*first"])
def test_a_borrowed_section_is_copied_before_it_is_changed(borrowing):
    text = f"a: &first\n  alerts: &usual {{alarm_area: 1%, clear: '${{N}}'}}\nb: {borrowing}\n"
    values = yaml.safe_load(with_value(text, ["b", "alerts", "alarm_area"], "2%"))
    assert values["a"]["alerts"] == {"alarm_area": "1%", "clear": "${N}"}
    assert values["b"]["alerts"] == {"alarm_area": "2%", "clear": "${N}"}


SECTIONS = [
    ("cameras", camera, section)
    for camera in ("yard", "01", "hall")
    for section in ("alerts", "ignore")
]
KEYS = st.sampled_from(["alarm_area", "confirm_seconds", "chimney", "kettle", "no", "a: b", "煙,"])
VALUES = st.sampled_from([None, "2%", "it's", [["0", "1"], ["1", "1"]], {"deep": {"er": "x"}}, {}])


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(SECTIONS), KEYS, VALUES), min_size=1, max_size=5),
    st.sampled_from([TYPED, TYPED.replace("\n", "\r\n"), "\ufeff" + TYPED.rstrip()]),
)
def test_any_edits_give_the_wanted_values_and_keep_every_comment(edits, original):
    text, wanted = original, load(original)
    for path, key, value in edits:
        camera = wanted["cameras"][path[1]]
        if value is None:
            text = without_key(text, [*path, key])
            (camera.get(path[2]) or {}).pop(key, None)
        else:
            text = with_value(text, [*path, key], value)
            camera[path[2]] = (camera.get(path[2]) or {}) | {key: value}
    assert load(text) == wanted
    assert comments(text) == comments(original)
    assert "password: ${YARD}" in text and "password: 0123" in text
    assert text.count("\r") in (0, text.count("\n"))
