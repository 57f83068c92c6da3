# ruff: noqa: E501 (one mistake and its message to a line)
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.errors import SettingsError
from monitor.settings.loading import MAX_BYTES, load_settings, parse_settings, read_settings_text

CLEAN = """\
cameras:
  Küche:
    source: rtsp://192.0.2.10/stream2
    alerts: {confirm_seconds: 5}
alerts:
  alarm_area: 0.02
"""
CAMERA = "cameras:\n  yard:\n    source: 0\n"


def parse(text):
    return parse_settings(text, Path("site.yaml"))


def refusal(text):
    with pytest.raises(SettingsError) as raised:
        parse(text)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        ("---\n" + CLEAN.replace("\n", "  \n").rstrip()).encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        (CLEAN + "detection: {profile: Site, sensitivity: NORMAL}").encode(),
        CLEAN.replace(": ", ":\t").replace("\n", "\t# note\n\t\n").encode(),
        CLEAN.replace("0.02", "2%").encode(),
        CLEAN.replace("0.02", "2 %").encode(),
        CLEAN.replace("0.02", "2\u00a0%").encode(),
        CLEAN.replace("0.02", "'2.0%'").encode(),
        CLEAN.replace("0.02", "2e-2").encode(),
        CLEAN.replace(": 5", ": 05").encode(),
        (CLEAN + "web:\n  # port: 1\nstorage:\n").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    path = tmp_path / "site.yaml"
    path.write_bytes(content)
    assert load_settings(path).model_dump() == parse_settings(CLEAN, path).model_dump()
    text, encoding = read_settings_text(path)
    assert text.encode(encoding) == content


@given(st.decimals("0.001", 100, places=3))
def test_a_percentage_is_exactly_its_fraction(percent):
    assert parse(f"alerts: {{alarm_area: {percent}%}}").alerts.alarm_area == float(percent / 100)


@pytest.mark.parametrize("text", ["01", "no", "0123", "1e3", "12:30", "0x1F", "2027-01-02", "1_0"])
def test_names_and_passwords_stay_as_typed(text):
    cameras = parse(
        f"cameras:\n  {text}:\n    source: rtsp://192.0.2.1\n    username: a\n    password: {text}"
    ).cameras
    assert cameras[text].password.get_secret_value() == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alerts:\n  alarm_aera: 1%", "line 2: alerts.alarm_aera: unknown key; did you mean alarm_area?"),
        ("cameras:\n  a:\n    sorce: 0", "line 3: cameras.a.sorce: unknown key; did you mean source?"),
        ("alerts:\nalarm_area: 1%", "line 2: alarm_area: this key belongs under alerts"),
        ("cameras:\n  a:\n    transport: tcp", "line 2: cameras.a.source: this is missing"),
        ("alerts:\n  alarm_area: 1", "line 2: alerts.alarm_area: 1 has no unit; for 1 percent write 1% or 0.01"),
        ("alerts:\n  alarm_area: 2", "write 2% or 0.02"),
        ("alerts:\n  alarm_area: 150%", "must be at most 1 (100%)"),
        ("alerts:\n  alarm_area: 0", "must be more than 0"),
        ("alerts:\n  alarm_area: 1,5%", "line 2: alerts.alarm_area: write numbers with a decimal point"),
        ("alerts: {alarm_area: 0,5%}", "use a decimal point"),
        ("alerts: {confirm_seconds: 1,5}", "use a decimal point"),
        ("alerts:\n  alarm_area: 20px", "such as 2% or 0.02"),
        ("alerts:\n  alarm_area: nan", "alerts.alarm_area"),
        ("alerts:\n  alarm_area:", "has no value"),
        ("alerts:\n  alarm_area:2%", "line 1: alerts: needs keys under it"),
        ("alerts:\n  confirm_seconds: 3 min", "a plain number of seconds"),
        ("alerts:\n  clear_seconds: 1:30", "a plain number of seconds"),
        ("alerts:\n  warning_area: 5%", "line 2: alerts.warning_area (5.00%) is above alarm_area"),
        ("detection:\n  profile: forest", "write 'site' or 'lookout'"),
        ("ignore:\n  a: [[0,1, 0,2], [1, 0], [1, 1]]", "line 2: ignore.a[1]: a point is two numbers"),
        ("ignore:\n  a: [[0, 0], [640, 0], [1, 1]]", "ignore.a[2][1]: corners are not in pixels"),
        (CAMERA + "  alerts:\n    alarm_area: 2%", "line 4: cameras.alerts: this is indented like a name"),
        ("cameras:\n  web:\n    sorce: 0", "cameras.web.sorce: unknown key; did you mean source?"),
        (CAMERA + "alerts:\n  alarm_area: big", "line 5: alerts.alarm_area"),
        (CAMERA + "  yard:\n    source: 1", "line 4: cameras.yard: already on line 2"),
        ("alerts:\n\talarm_area: 1%", "line 2: not valid YAML: tabs"),
        ("alerts:\n  alarm_area: 1%\n\thysteresis: 0", "line 3: not valid YAML: tabs"),
        ("alerts:\n  \u200balarm_area: 1%", "alerts.\\u200balarm_area: unknown key"),
        ("name: a\n---\nname: b", "line 2: not valid YAML: remove the --- line"),
        ("name: é\nweb: \x01", "line 2: remove the control character"),
        ("name: Site #2", "line 1: name: put the value in single quotes"),
        ("cameras:\n  a:\n    url: rtsp://192.0.2.1", "line 3: cameras.a.url: unknown key; did you mean source?"),
        ("cameras:\n  a: rtsp://192.0.2.1", "line 2: cameras.a: needs keys indented under it, starting with `source:"),
        ("cameras:\n  - source: 0", "line 1: cameras: give each entry a name"),
        ("ignore:\n  a:\n    polygon: [[0, 0], [1, 0], [1, 1]]", "line 2: ignore.a: needs corners"),
        ("alerts:\n  alarm_area: 1%\n   hysteresis: 0", "line 3: not valid YAML: check the indent"),
        ('storage:\n  path: "C:\\Users\\me"', "line 2: not valid YAML: a backslash"),
        ('storage:\n  path: "data\\new"', "line 2: storage.path: in double quotes"),
        ("web: {password: ${NAME}}", "line 1: not valid YAML: close each {"),
        ("web:\n  password: ${NO_SUCH_VARIABLE}", "line 2: web.password: set the environment variable NO_SUCH"),
        ("```yaml\nalerts:\n```", "line 1: not valid YAML: remove the ```"),
        ("version: 2", "line 1: version: must be at most 1"),
        ("just some words", "needs keys under it"),
    ],
)  # fmt: skip
def test_a_mistake_gets_its_file_line_key_and_fix(text, message):
    assert refusal(text).startswith("site.yaml")
    assert message in refusal(text)


@pytest.mark.parametrize(
    "line",
    [
        *(f"password: {mark}hunter2" for mark in "#&*!@%["),
        "password: 'hunter2",
        "password: my #hunter2",
        "password: my\n      hunter2",
        "password: \u201chunter2\u201d",
        'password: "my\\nhunter2"',
        "password: $SECRET",
        "password: !hunter2!x",
        "password: &hunter2 x",
        "password: !!hunter2 x",
        "password: ${hunter2!}",
        "password:hunter2",
        "pasword: hunter2",
        "transport: ${SECRET}",
        "alerts: {alarm_area: '${SECRET}'}",
    ],
)
def test_a_password_that_yaml_would_mangle_is_refused_and_not_shown(line, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    message = refusal(f"{CAMERA}    username: a\n    {line}\n")
    assert "line 5" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("pair", ["password: a,hunter2", "password:hunter2"])
def test_nor_is_one_that_braces_split(pair):
    message = refusal(f"cameras:\n  a: {{source: 0, username: a, {pair}}}")
    assert "line 2: cameras.a: " in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    "text",
    [
        "cameras:\n  rtsp://me:hunter2@192.0.2.1/a:",
        "notify: {destinations: {a: {webhook: 'http://192.0.2.1', headers: {Key:hunter2}}}}",
    ],
)
def test_nor_is_one_that_became_part_of_a_key(text):
    assert "hunter2" not in refusal(text)


def test_a_zone_too_small_to_alarm_is_refused():
    zone = "zones: {box: {polygon: [[0, 0], [0.06, 0], [0.06, 0.06], [0, 0.06]]%s}}"
    assert "zones.box covers 0.36% of the picture" in refusal(zone % "")
    assert parse(zone % ", alerts: {alarm_area: 0.1%}").zone_alerts["box"].alarm_area == 0.001


@pytest.mark.parametrize("typed", ["a#b # note", "'a#b' #note", "${SECRET} #note"])
def test_a_comment_may_follow_a_password(typed, monkeypatch):
    monkeypatch.setenv("SECRET", "a#b")
    camera = parse(f"{CAMERA}    username: a\n    password: {typed}").cameras["yard"]
    assert camera.password.get_secret_value() == "a#b"


def test_a_percentage_that_may_have_lost_its_sign_is_pointed_out(tmp_path, caplog):
    for area in ("0.02", "50%", "0.5"):
        (tmp_path / "site.yaml").write_text(f"alerts: {{alarm_area: {area}}}")
        load_settings(tmp_path / "site.yaml")
    (doubt,) = caplog.messages
    assert doubt.endswith("line 1: alerts.alarm_area: 0.5 is 50% of the view; is 0.5% meant?")


def test_variables_are_plain_text_and_can_be_escaped(monkeypatch):
    monkeypatch.setenv("SECRET", "a: [b] #${c}")
    monkeypatch.setenv("PORT", "9000")
    web = parse("web:\n  port: ${PORT}\n  password: ${SECRET}-$${PORT}-$PORT").web
    assert (web.port, web.password.get_secret_value()) == (9000, "a: [b] #${c}-${PORT}-$PORT")


def test_a_camera_overrides_key_by_key_and_replaces_zones_whole():
    cameras = parse("""
        alerts: {alarm_area: 5%, confirm_seconds: 9}
        ignore: {clock: [[0, 0], [1, 0], [1, 1]]}
        cameras:
          plain: &plain {source: 0}
          own:
            <<: *plain
            alerts: {warning_area: 3%, confirm_seconds: 1}
            ignore: {kettle: [[0, 0], [1, 0], [0, 1]]}
    """).cameras
    own = cameras["own"].alerts
    assert (own.alarm_area, own.warning_area, own.confirm_seconds) == (0.05, 0.03, 1)
    assert cameras["plain"].alerts.confirm_seconds == 9
    assert [list(camera.ignore) for camera in cameras.values()] == [["clock"], ["kettle"]]


def test_unstated_keys_follow_the_cameras_own_profile():
    camera = parse(f"{CAMERA}    detection: {{profile: lookout}}\nalerts: {{clear_seconds: 7}}")
    alerts = camera.cameras["yard"].zone_alerts["all"]
    assert alerts.clear_seconds == 7
    assert alerts.alarm_area < camera.zone_alerts["all"].alarm_area


def test_paths_start_at_the_file(tmp_path):
    settings = parse_settings("cameras: {a: {source: clips\\a.mp4}}", tmp_path / "site.yaml")
    assert Path(settings.cameras["a"].source) == tmp_path / "clips" / "a.mp4"
    assert settings.storage.path == tmp_path / "recordings"


@pytest.mark.skipif(os.name == "nt", reason="such a path is right on Windows")
def test_a_windows_path_elsewhere_is_refused():
    assert "Windows path" in refusal("storage:\n  path: D:\\smoke\\new")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "line 2: not UTF-8"),
        (b"#" * (MAX_BYTES + 1), "larger than 1 MB"),
        (b"a: " + b"[" * 100_000, "nested more than 20 deep"),
        (b"a: [" + b"1," * 300_000 + b"]", "over 200,000 keys and values"),
        (b"a: &a [*a]", "aliases expand"),
        (
            b"k0: &k0 x\n"
            + b"".join(b"k%d: &k%d [%b]\n" % (n + 1, n + 1, b"*k%d," % n * 9) for n in range(12)),
            "aliases expand",
        ),
    ],
    ids=["ansi", "size", "depth", "count", "loop", "aliases"],
)
def test_limits(tmp_path, content, message):
    (tmp_path / "site.yaml").write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        load_settings(tmp_path / "site.yaml")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"absent\.yaml: No such file"):
        load_settings(tmp_path / "absent.yaml")


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text(" \t\n:-[]{}#&*!|>'\"%$,.0a\\?<"))
def test_no_slip_of_the_keyboard_gives_a_traceback(place, deleted, typed):
    with suppress(SettingsError):
        assert parse(CLEAN[:place] + typed + CLEAN[place + deleted :]).version == 1
