"""From a YAML file to checked settings, or to one line that says what to fix."""

import logging
from pathlib import Path

import yaml
from pydantic import ValidationError

from monitor.errors import SettingsError
from monitor.settings.document import Document, read_document
from monitor.settings.messages import doubts, explain
from monitor.settings.root import Settings

MAX_BYTES = 1_000_000


def load_settings(path: Path) -> Settings:
    document = read_document(read_settings_text(path)[0], str(path))
    settings = _validate(document, path.absolute().parent)
    for doubt in doubts(document):
        logging.getLogger(__name__).warning("%s", doubt)
    return settings


def storage_folder(path: Path) -> Path:
    """Where the file at `path` keeps its store. This needs none of the file's secrets."""
    document = read_document(read_settings_text(path)[0], str(path), only="storage")
    return _validate(document, path.absolute().parent).storage.path


def read_settings_text(path: Path) -> tuple[str, str]:
    """The file's text and encoding. `text.encode(encoding)` gives the same bytes back."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{path}: larger than {MAX_BYTES // 10**6} MB; is it a settings file?")
    try:
        encoding = str(yaml.reader.Reader(content).encoding)
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise SettingsError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
    return content.decode(encoding), encoding


def parse_settings(text: str, path: Path) -> Settings:
    """Check `text` as if it were the file at `path`."""
    return _validate(read_document(text, str(path)), path.absolute().parent)


def settings_from(values: dict[str, object], name: str = "settings") -> Settings:
    """Settings made by the program, such as from its arguments. `name` starts any error."""
    return _validate(Document(name, values), Path.cwd())


def _validate(document: Document, folder: Path) -> Settings:
    values = {} if document.values is None else document.values
    if isinstance(values, dict):
        # Stated, so that the default store lies beside the file too.
        values = values | {"storage": values.get("storage") or {}}
    try:
        return Settings.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise explain(error, document) from None
