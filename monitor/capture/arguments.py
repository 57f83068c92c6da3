"""The paths that a command's arguments stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from glob import glob
from pathlib import Path

from monitor.capture.images import natural_order
from monitor.errors import UserError

# As a path, a URL has lost one of its slashes.
_URL = re.compile(r"(rtsp|rtmp|http)s?:[/\\]", re.IGNORECASE)


def named_paths(arguments: Iterable[Path]) -> Iterator[Path]:
    """Expands wildcards, which Windows shells leave to the program. What matches nothing stays."""
    for argument in arguments:
        if os.path.lexists(argument):
            yield argument
        elif _URL.match(str(argument)):  # not repeated: it may hold a password
            raise UserError("this command reads files, not URLs; to watch a camera, use `run`")
        else:
            matches = map(Path, glob(str(argument)))  # noqa: PTH207 (Path.glob takes no absolute)
            yield from sorted(matches, key=natural_order) or [argument]
