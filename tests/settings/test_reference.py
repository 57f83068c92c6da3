"""docs/settings.md lists every key, with its true default."""

import re
from pathlib import Path

import pytest

from monitor.settings.analysis import AlertSettings, AnalysisSettings, ZoneSettings
from monitor.settings.loading import parse_settings
from monitor.settings.messages import section_in
from monitor.settings.root import CameraSettings, Settings

PAGE = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")
DEFAULTS = dict(re.findall(r"(?m)^\| `([\w.]+)` \| (`[^`]+`|none|required) \|.+\|$", PAGE))
LOOKOUT = dict(re.findall(r"(?m)^\| `alerts\.(\w+)` \| `([^`]+)` \|$", PAGE))


def keys(section, prefix=""):
    for name, field in section.model_fields.items():
        inner = section_in(field.annotation)
        if section is CameraSettings and name in AnalysisSettings.model_fields:
            continue  # listed once, with the shared sections
        if inner and section is not ZoneSettings:
            yield from keys(inner, f"{prefix}{name}." + "NAME." * isinstance(field.default, dict))
        else:
            yield prefix + name, (section, name)


KEYS = dict(keys(Settings))


def test_the_page_lists_every_key_and_no_other():
    assert set(DEFAULTS) == set(KEYS)


@pytest.mark.parametrize("key", KEYS)
def test_the_page_gives_the_default(key):
    section, name = KEYS[key]
    field, stated = section.model_fields[name], DEFAULTS[key].strip("`")
    if stated == "required":
        assert field.is_required()
    elif stated == "none":
        assert field.default in (None, {}, AlertSettings())
    elif stated.endswith("%"):
        assert field.default == pytest.approx(float(stated[:-1]) / 100)
    else:
        assert str(field.default).lower() == stated


def test_the_page_gives_the_lookouts_defaults():
    lookout = parse_settings("detection: {profile: lookout}", Path("site.yaml"))
    assert lookout.zone_alerts["all"].model_dump() == AlertSettings(**LOOKOUT).model_dump()
    assert lookout.fps == 1 / 60
