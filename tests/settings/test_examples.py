import re
from pathlib import Path

import certifi
import pytest

from monitor.settings.fields import Section
from monitor.settings.loading import load_settings, parse_settings
from monitor.settings.messages import section_in
from monitor.settings.root import Settings

CONFIG = Path(__file__).parents[2] / "config"
EXAMPLE = (CONFIG / "example.yaml").read_text(encoding="utf-8")


def switched_on(text):
    text = text.replace("authority.pem", certifi.where())  # it has to be a real one
    return parse_settings(re.sub(r"(?m)^( *)# ", r"\1", text), CONFIG / "example.yaml")


def possible_keys(section):
    for key, field in section.model_fields.items():
        yield declaring(section, key), key
        if inner := section_in(field.annotation):
            yield from possible_keys(inner)


def stated_keys(value):
    if isinstance(value, Section):
        yield from ((declaring(type(value), key), key) for key in value.model_fields_set)
    if isinstance(value, Section | dict):
        for inner in dict(value).values():
            yield from stated_keys(inner)


def declaring(section, key):
    return next(
        c for c in reversed(section.mro()) if key in getattr(c, "model_fields", ())
    ).__name__


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name in re.findall(r"\$\{(\w+)\}", EXAMPLE):
        monkeypatch.setenv(name, "json://192.0.2.1" if name.endswith("URL") else "long enough")


def test_the_example_shows_every_key():
    assert set(possible_keys(Settings)) - set(stated_keys(switched_on(EXAMPLE))) == set()


def test_its_unmarked_values_are_the_defaults():
    # A line marked as an example goes, with all that is indented under it.
    defaults = re.sub(r"(?m)^( *# *)\S.*# example.*\n(\1 .*\n)*", "", EXAMPLE.split("\nmqtt:")[0])
    assert "confirm_seconds" in defaults
    assert switched_on(defaults).model_dump() == load_settings(CONFIG / "minimal.yaml").model_dump()


def test_init_writes_the_example_and_overwrites_nothing(cli, tmp_path):
    path = tmp_path / "new folder" / "site.yaml"
    assert cli("init", path).status == 0
    assert path.read_text(encoding="utf-8") == EXAMPLE.replace("THIS_FILE", "site.yaml")
    assert list(load_settings(path).cameras) == ["yard"]
    path.write_text("mine")
    again = cli("init", path)
    assert (again.status, path.read_text()) == (1, "mine")
    assert "already there" in again.err
