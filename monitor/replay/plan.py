"""From the command's arguments to one job per recording."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from monitor.capture.arguments import named_paths
from monitor.capture.recordings import recordings_in
from monitor.errors import UserError
from monitor.settings.analysis import AnalysisSettings, DetectionSettings, ProfileName
from monitor.settings.decoding import DecodingSettings
from monitor.settings.root import Settings


@dataclass(frozen=True)
class Job:
    path: Path
    settings: AnalysisSettings
    decoding: DecodingSettings
    camera: str | None = None  # whose settings these are
    frame_interval_s: float | None = None
    folder: Path | None = None  # for the results
    video: bool = True

    @property
    def name(self) -> str:
        return name_of(self.path)


def name_of(path: Path) -> str:
    name = path.resolve().name if path.is_dir() else path.stem
    return readable(name) or "recording"


def readable(text: str | Path) -> str:
    """File names may hold bytes that are not text, which no output can carry."""
    return str(text).encode(errors="replace").decode()


def find_recordings(arguments: Iterable[Path]) -> list[Path]:
    """Each recording once. What cannot be read stays in, to fail with its own message."""
    found: dict[Path, Path] = {}
    for argument in named_paths(arguments):
        for path in _inside(argument) or [argument]:
            found.setdefault(path.absolute(), path)
    return list(found.values())


def _inside(argument: Path) -> list[Path]:
    with suppress(OSError):
        if argument.is_dir():
            return recordings_in(argument)
    return []


def camera_for(path: Path, settings: Settings, asked: str | None) -> str | None:
    """The camera that was asked for, or that the recording is named after."""
    if asked is not None and asked not in settings.cameras:
        known = ", ".join(settings.cameras) or "none; name a settings file with --config"
        raise UserError(f"no camera is called {asked}; the cameras are {known}")
    if asked is not None:
        return asked
    name = name_of(path)
    named = [camera for camera in settings.cameras if camera.casefold() == name.casefold()]
    playing = [c for c, own in settings.cameras.items() if Path(own.source) == path.absolute()]
    return name if name in named else next(iter(named + playing), None)


def analysis_settings(
    settings: Settings, camera: str | None, profile: ProfileName | None
) -> AnalysisSettings:
    chosen = settings if camera is None else settings.cameras[camera]
    sections = {key: getattr(chosen, key) for key in AnalysisSettings.model_fields}
    if profile:
        sections["detection"] = chosen.detection.overridden_by(DetectionSettings(profile=profile))
    return AnalysisSettings.model_construct(**sections)
