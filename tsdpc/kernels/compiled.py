"""The entry points that Python calls: compiled on first use, and cached on disk."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import caching, event

from tsdpc.kernels import pipeline

logger = logging.getLogger("tsdpc")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait. numba sends this event only when its cache has no answer."""

    def __init__(self, dispatcher: Any, message: str) -> None:
        self._dispatcher, self._message = dispatcher, message

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] is self._dispatcher:
            logger.warning(self._message)

    def on_end(self, _: Any) -> None:
        """The wait's end needs no words."""


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that a power cut damaged, or a full disk, costs a compile and stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling raises nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:
            logger.warning("The kernels could not be saved in %s: %s", self.cache_path, error)


def _entry_point(function: Callable[..., Any]) -> Any:
    message = "Compiling the tsdpc kernels for this processor, which takes 10 to 30 seconds. "
    dispatcher = njit(nogil=True)(function)
    try:
        dispatcher._cache = _Cache(function)  # as `cache=True` does
        message += "Later starts skip this."
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        message += "To skip this on later starts, set NUMBA_CACHE_DIR to a writable folder."
    event.register("numba:compile", _CompileNotice(dispatcher, message))
    return dispatcher


def _entry_points(sources: str) -> tuple[Any, Any]:
    # numba notices changes to this file alone, but its cache key includes closure variables.
    # Holding a digest of all the sources in one keeps an upgrade from running old kernels.
    def slic(*arguments: Any) -> None:
        _ = sources
        pipeline.find_superpixels(*arguments)

    def segment(*arguments: Any) -> Any:
        _ = sources
        return pipeline.segment(*arguments)

    return _entry_point(slic), _entry_point(segment)


def _digest_sources() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


slic, segment = _entry_points(_digest_sources())
