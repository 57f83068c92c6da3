"""All of `smoke-monitor replay`, once its arguments are parsed."""

import sys
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import typer

from monitor.capture.decoding import hardware_decoder
from monitor.cores import usable_cores
from monitor.errors import UserError
from monitor.outputs.console import print_event
from monitor.replay.batch import replay_all
from monitor.replay.display import progress_bar, summary_lines
from monitor.replay.notifying import check_destinations, send
from monitor.replay.outcome import Outcome
from monitor.replay.plan import Job, analysis_settings, camera_for, find_recordings, readable
from monitor.replay.report import write_index
from monitor.replay.results import assign_folders, holds_results
from monitor.settings.analysis import ProfileName
from monitor.settings.decoding import DecodingSettings
from monitor.settings.loading import load_settings
from monitor.settings.root import Settings


@dataclass(frozen=True)
class Request:
    paths: list[Path]
    config: Path | None
    camera: str | None
    profile: ProfileName | None
    out: Path | None
    video: bool
    as_json: bool
    frame_interval_s: float | None
    key_frames_only: bool
    hardware_decoding: str | None
    jobs: int | None
    notify: bool


def run_replay(request: Request) -> bool:
    """Returns whether every input was read and every message sent."""
    started = time.perf_counter()
    settings = load_settings(request.config) if request.config else Settings()
    if request.notify:
        check_destinations(settings)
    outcomes = [Outcome(job) for job in _plan(request, settings)]
    succeeded = True
    workers = request.jobs or usable_cores()
    with progress_bar(outcomes) as refresh, closing(replay_all(outcomes, workers, refresh)) as news:
        for outcome, event in news:
            if event:
                print_event(outcome.event_fields(event), as_json=request.as_json)
                errors = list(send(outcome, event, settings)) if request.notify else []
            else:
                errors = [outcome.error] if outcome.error else []
                for note in outcome.notes:
                    print(f"note: {readable(outcome.job.path)}: {note}", file=sys.stderr)
            for error in errors:
                succeeded = False
                print(f"error: {error}", file=sys.stderr)
    if any(outcome.frames for outcome in outcomes):
        report = write_index(outcomes, request.out) if request.out else None
        for line in summary_lines(outcomes, time.perf_counter() - started, report):
            typer.echo(line, err=request.as_json)
    return succeeded


def _plan(request: Request, settings: Settings) -> list[Job]:
    decoding = DecodingSettings.model_construct(
        key_frames_only=request.key_frames_only,
        hardware_decoding=request.hardware_decoding,  # type: ignore[arg-type]
    )
    hardware_decoder(decoding)  # refuses an unknown device once, not for every file
    named = {*request.paths}
    paths = [p for p in find_recordings(request.paths) if p in named or not _is_result(p)]
    if not paths:
        raise UserError("these folders hold only the results of earlier replays")
    folders = assign_folders(paths, request.out) if request.out else [None] * len(paths)
    cameras = [camera_for(path, settings, request.camera) for path in paths]
    shared = analysis_settings(settings, None, None)
    own = [name for name in settings.cameras if analysis_settings(settings, name, None) != shared]
    if own and None in cameras:
        print(
            "note: recordings not named after a camera take the shared settings; "
            f"for a camera's own zones and thresholds add, say, --camera {own[0]}",
            file=sys.stderr,
        )
    return [
        Job(
            path,
            analysis_settings(settings, camera, request.profile),
            decoding,
            camera,
            request.frame_interval_s,
            folder,
            request.video,
        )
        for path, camera, folder in zip(paths, cameras, folders, strict=True)
    ]


def _is_result(path: Path) -> bool:
    return holds_results(path) or holds_results(path.parent)
