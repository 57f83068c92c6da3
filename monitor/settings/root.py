"""The whole settings file."""

from pydantic import Field, model_validator

from monitor.settings.analysis import AnalysisSettings
from monitor.settings.fields import Name, Section
from monitor.settings.outputs import OutputSettings
from monitor.settings.source import SourceSettings
from monitor.settings.web import WebSettings

MAX_CAMERAS = 256
FORMAT_VERSION = 1


class CameraSettings(AnalysisSettings, SourceSettings):
    """One camera, with the file's shared sections already merged in."""


class Settings(OutputSettings, AnalysisSettings):
    """Its own analysis sections are the ones that cameras share."""

    version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    web: WebSettings = WebSettings()
    cameras: dict[Name, CameraSettings] = Field({}, max_length=MAX_CAMERAS)

    @model_validator(mode="before")
    @classmethod
    def _share_sections_with_cameras(cls, values: object) -> object:
        if not isinstance(values, dict) or not isinstance(values.get("cameras"), dict):
            return values
        cameras = {name: _inherit(camera, values) for name, camera in values["cameras"].items()}
        return values | {"cameras": cameras}


def _inherit(camera: object, shared: dict[str, object]) -> object:
    """Sections merge key by key. A camera's own zones replace the shared ones whole."""
    if not isinstance(camera, dict):
        return camera
    merged = dict(camera)
    for key, field in AnalysisSettings.model_fields.items():
        ours, theirs = camera.get(key), shared.get(key)
        if ours is None:
            merged[key] = theirs
        elif isinstance(field.default, Section) and isinstance(ours, dict):
            merged[key] = (theirs if isinstance(theirs, dict) else {}) | ours
    return merged
