"""The settings that the page may change, and writing them back to the settings file."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field

from monitor.errors import SettingsError
from monitor.settings.analysis import (
    AlertSettings,
    AnalysisSettings,
    Polygon,
    Sensitivity,
    ZoneSettings,
)
from monitor.settings.editing import has_keys, with_value, without_key
from monitor.settings.fields import Name, Section
from monitor.settings.loading import parse_settings, read_settings_text
from monitor.settings.root import Settings

_PERCENT_KEYS = {"alarm_area", "warning_area", "hysteresis", "growth_per_second"}
_MOST_ZONES = 64  # refused before any editing; the exact limits are checked after it
_ZONE_SECTIONS = ("zones", "ignore")

Values = dict[str, Any]


class StaleTuningError(SettingsError):
    """The file changed after the tuning was read from it."""


class DetectionTuning(Section):
    sensitivity: Sensitivity = "normal"


class Tuning(Section):
    """What is left out stays as it is. `zones` and `ignore` replace the camera's own whole."""

    detection: DetectionTuning = DetectionTuning()
    alerts: AlertSettings = AlertSettings()
    zones: dict[Name, ZoneSettings] = Field({}, max_length=_MOST_ZONES)
    ignore: dict[Name, Polygon] = Field({}, max_length=_MOST_ZONES)

    @classmethod
    def of(cls, camera: AnalysisSettings) -> Self:
        return cls(
            detection=DetectionTuning(sensitivity=camera.detection.sensitivity),
            alerts=camera.alerts,
            zones=camera.zones,
            ignore=camera.ignore,
        )

    def stated(self) -> Values:
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    def over(self, camera: AnalysisSettings) -> Values:
        """The camera's tuning once this one is applied."""
        values = Tuning.of(camera).stated()
        for key, section in self.stated().items():
            values[key] = section if key in _ZONE_SECTIONS else values[key] | section
        return values


def revision(camera: AnalysisSettings) -> str:
    return hashlib.sha256(repr(Tuning.of(camera).stated()).encode()).hexdigest()[:16]


def save_tuning(path: Path, name: str, tuning: Tuning, based_on: str | None = None) -> None:
    """Change one camera in the file. If the result would differ in anything else, refuse."""
    original, encoding = read_settings_text(path)
    before = parse_settings(original, path)
    camera = before.cameras.get(name)
    if camera is None or based_on not in (None, revision(camera)):
        raise StaleTuningError(f"{path.name} was changed meanwhile; discard and start again")
    old, new = Tuning.of(camera).stated(), tuning.over(camera)
    if old == new:
        return
    text = original
    try:
        for key, section in new.items():
            text = _with_changes(text, ["cameras", name, key], old[key], section)
        after = parse_settings(text, path)
    except yaml.YAMLError:
        after = None
    if after is None or not _changed_only(before, after, name, new):
        raise SettingsError(
            f"{path.name}: other settings borrow from this camera through a YAML anchor (&), "
            "and would change with it; edit the file by hand"
        )
    _replace_file(path, text.encode(encoding))


def _with_changes(text: str, path: list[str], old: object, new: object) -> str:
    if old == new:
        return text
    # Zones taken from the shared section do not merge with a camera's own: copy them all.
    inherited = len(path) == 3 and path[-1] in _ZONE_SECTIONS and not has_keys(text, path)
    if inherited or not (isinstance(old, dict) and isinstance(new, dict)):
        return with_value(text, path, _as_typed(path[-1], new))
    for key, value in new.items():
        text = _with_changes(text, [*path, key], old.get(key), value)
    for key in old.keys() - new.keys():
        text = without_key(text, [*path, key])
    return text


def _as_typed(key: str, value: object) -> object:
    """The value as a person would write it: areas in percent, and 3 for 3.0."""
    if isinstance(value, dict):
        return {name: _as_typed(name, item) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_typed("", item) for item in value]
    if isinstance(value, float) and key in _PERCENT_KEYS:
        return f"{Decimal(repr(value)).scaleb(2):f}%"
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _changed_only(before: Settings, after: Settings, name: str, wanted: Values) -> bool:
    tuned = {
        key: set(DetectionTuning.model_fields) if key == "detection" else True for key in wanted
    }
    apart: Any = {"cameras": {name: tuned}}
    return Tuning.of(after.cameras[name]).stated() == wanted and (
        after.model_dump(exclude=apart) == before.model_dump(exclude=apart)
    )


def _replace_file(path: Path, content: bytes) -> None:
    """A reader, or a power cut, finds the old file or the new one, with the same permissions."""
    target = path.resolve()
    try:
        target.open("r+b").close()  # renaming over a read-only file would succeed
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            owner = target.stat()
            for user in (-1, owner.st_uid):  # the group first: only root may give a file away
                with suppress(PermissionError, AttributeError):  # Windows has no chown
                    os.chown(draft, user, owner.st_gid)
            draft.replace(target)
    except OSError as error:
        raise SettingsError(
            f"{path}: cannot save ({error.strerror}); the monitor must be able to write "
            "to the file and its folder"
        ) from None
