"""Many recordings at once, on every core, reported in the order given."""

import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from monitor.alerts.events import Event
from monitor.replay.outcome import Outcome
from monitor.replay.playback import play

_REFRESH_S = 0.1
_MOST_DECODER_THREADS = 8


def replay_all(
    outcomes: list[Outcome], workers: int, refresh: Callable[[], None]
) -> Generator[tuple[Outcome, Event | None], None, None]:
    """Yields each recording's events as they come, then `None` once it is finished."""
    cores_each = -(-workers // len(outcomes))
    # A decoder's threads wait for each other's frames, so it takes two to keep a core busy.
    threads = min(2 * cores_each, _MOST_DECODER_THREADS) if cores_each > 1 else 1
    stopping = threading.Event()
    pool = ThreadPoolExecutor(workers, "replay")
    try:
        playing = [pool.submit(play, outcome, threads, stopping) for outcome in outcomes]
        for outcome, future in zip(outcomes, playing, strict=True):
            for event in _follow(outcome, future, refresh):
                yield outcome, event
            yield outcome, None
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


def _follow(
    outcome: Outcome, playing: Future[None], refresh: Callable[[], None]
) -> Iterator[Event]:
    told, finished = 0, False
    while not finished:
        finished = bool(wait([playing], _REFRESH_S).done)
        news = outcome.events[told:]
        told += len(news)
        yield from news
        refresh()
    playing.result()
