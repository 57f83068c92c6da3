"""What was found, and the same as settings ready to paste."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import yaml

PASSWORD_VARIABLE = "CAMERA_PASSWORD"
PASSWORD_REFERENCE = f"${{{PASSWORD_VARIABLE}}}"
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Found:
    name: str
    note: str  # what it is or, with no source, why it cannot be listed
    source: str | int | None = None
    username: str | None = None


def as_yaml(cameras: Iterable[Found]) -> str:
    lines = ["cameras:"]
    taken: set[str] = set()
    for camera in cameras:
        # Devices choose their own names: a line break in one must not end the comment.
        lines.append("  # " + "".join(c if c.isprintable() else " " for c in camera.note))
        if camera.source is None:
            continue
        keys: dict[str, str | int] = {"source": camera.source}
        if camera.username:
            keys |= {"username": camera.username, "password": PASSWORD_REFERENCE}
        name = _unused_name(camera.name, taken)
        taken.add(name)
        entry = yaml.safe_dump({name: keys}, sort_keys=False, allow_unicode=True, width=10_000)
        lines += [f"  {line}" for line in entry.splitlines()]
    return "\n".join(lines) + "\n"


def _unused_name(title: str, taken: set[str]) -> str:
    name = stem = "-".join(re.findall(r"\w+", title.lower()))[:_LONGEST_NAME] or "camera"
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
