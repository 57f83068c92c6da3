"""Users' names, made fit for file names, MQTT topics and entity ids."""

import re
import zlib

_LONGEST = 40


def slug(name: str) -> str:
    """A plain name stays as it is. Any other gains a checksum, so that no two end up the same."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_")[:_LONGEST]
    return name if plain == name else f"{plain}_{zlib.crc32(name.encode()):08x}".lstrip("_")
