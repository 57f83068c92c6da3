"""One recording, from its first frame to its last."""

import threading
from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import av

from monitor.capture.frame import Frame
from monitor.capture.images import IMAGE_SUFFIXES
from monitor.capture.recordings import open_recording
from monitor.errors import SourceError
from monitor.pipeline import Pipeline
from monitor.replay.caveats import caveats
from monitor.replay.outcome import Outcome
from monitor.replay.plan import readable
from monitor.replay.results import open_results

_FRAMES_AHEAD = 4


def play(outcome: Outcome, threads: int, stopping: threading.Event) -> None:
    """Replay `outcome.job` into `outcome`. Trouble ends up in `outcome.error`."""
    try:
        _play(outcome, threads, stopping)
    except SourceError as error:
        outcome.error = readable(str(error))
    except (OSError, av.FFmpegError) as error:
        place = outcome.job.folder or outcome.job.path
        outcome.error = readable(f"{place}: {error.strerror}")
    outcome.progress = 1


def _play(outcome: Outcome, threads: int, stopping: threading.Event) -> None:
    job = outcome.job
    if job.path.suffix.lower() in IMAGE_SUFFIXES and job.path.is_file():
        raise SourceError(f"{job.path}: a single image; replay its folder, or use `segment`")
    recording = open_recording(
        job.path,
        job.settings.fps,
        image_interval_s=job.frame_interval_s,
        decoding=job.decoding,
        threads=threads,
    )
    pipeline = results = None
    with ExitStack() as stack:
        for frame in stack.enter_context(closing(_read_ahead(recording.frames()))):
            # Not before the first frame: an unreadable input fails at once and leaves nothing.
            pipeline = pipeline or Pipeline(job.name, job.settings)
            analysis = pipeline.process(frame)
            if job.folder:
                results = results or stack.enter_context(open_results(outcome, job.folder))
                results.add(analysis)
            outcome.frames += 1
            outcome.peak_area = max(outcome.peak_area, analysis.area)
            outcome.progress, outcome.duration_s = recording.progress, frame.time_s
            outcome.events += analysis.events
            if stopping.is_set():
                outcome.error = readable(f"{job.path}: stopped at {frame.time_s:.1f} s")
                return
        outcome.duration_s = recording.duration_s
        outcome.notes = [readable(note) for note in (*recording.notes, *caveats(outcome, analysis))]


def _read_ahead(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """Decode on one thread while another analyses."""
    with closing(frames), ThreadPoolExecutor(1, "decode") as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(_FRAMES_AHEAD))
        while frame := coming.popleft().result():
            coming.append(decoder.submit(next, frames, None))
            yield frame
