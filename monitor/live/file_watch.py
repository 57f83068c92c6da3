"""Noticing that a file has been saved."""

from pathlib import Path


class FileWatch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._reported = self._seen = self._version()

    def changed(self) -> bool:
        """True once per change, when two looks in a row agree: an editor may be halfway."""
        previous, self._seen = self._seen, self._version()
        if self._seen != previous or self._seen == self._reported:
            return False
        self._reported = self._seen
        return True

    def _version(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
