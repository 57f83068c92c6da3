"""Live events as JSON Lines beside the store, for log collectors to follow."""

import json
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

FILE_NAME = "events.jsonl"
_PREVIOUS_NAME = "events.1.jsonl"
_MOST_BYTES = 5_000_000


class EventLog:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._waiting: deque[str] = deque(maxlen=10_000)

    def append(self, event: dict[str, Any]) -> None:
        self._waiting.append(json.dumps(event) + "\n")
        self.flush()

    def flush(self) -> None:
        """Write the waiting lines. If the disk refuses, they wait on; the store tells of that."""
        if not self._waiting:
            return
        with suppress(OSError):
            with self._path.open("ab", buffering=0) as file:
                size, lines = file.tell(), "".join(self._waiting).encode()
                if file.write(lines) < len(lines):
                    file.truncate(size)
                    return
            self._waiting.clear()
            if size > _MOST_BYTES:
                self._path.replace(self._path.with_name(_PREVIOUS_NAME))
