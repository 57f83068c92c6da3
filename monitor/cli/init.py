"""`smoke-monitor init`."""

from pathlib import Path
from typing import Annotated

import typer

from monitor.errors import UserError
from monitor.settings import SETTINGS_SUFFIXES

_PACKAGE = Path(__file__).parents[1]
# The wheel carries a copy of the checkout's file.
_EXAMPLES = (_PACKAGE / "settings/example.yaml", _PACKAGE.parent / "config/example.yaml")
_USUAL_NAME = Path("smoke-monitor.yaml")


def init(
    path: Annotated[Path, typer.Argument(metavar="[CONFIG.yaml]")] = _USUAL_NAME,
) -> None:
    """Write a commented settings file to start from."""
    example = next(filter(Path.exists, _EXAMPLES)).read_text(encoding="utf-8")
    if path.is_dir():
        path /= _USUAL_NAME
    if path.suffix.lower() not in SETTINGS_SUFFIXES:
        raise UserError(f"{path}: the name must end in .yaml, or `run` takes it for a video")
    if path.exists():
        raise UserError(f"{path} is already there; name another file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600, exist_ok=False)  # it may come to hold passwords
        path.write_text(example.replace("THIS_FILE", path.name), encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    typed = f'"{path}"' if " " in str(path) else path
    typer.echo(f"Wrote {path}. Put in your camera's address, then: smoke-monitor check {typed}")
