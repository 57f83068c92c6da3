"""What `smoke-monitor calibrate` does."""

from collections.abc import Sequence
from pathlib import Path

import typer

from monitor.errors import SourceError, UserError
from monitor.evaluation.calibration import Calibration
from monitor.evaluation.clip_list import read_clip_list
from monitor.evaluation.clips import sampled_frames
from monitor.evaluation.proposal import proposal_yaml
from monitor.replay.plan import analysis_settings, camera_for, find_recordings, readable
from monitor.settings.analysis import ProfileName
from monitor.settings.root import Settings


def run_calibration(
    paths: Sequence[Path], settings: Settings, camera: str | None, profile: ProfileName | None
) -> bool:
    """Print a proposal from what can be read. Returns whether that was everything."""
    lists = [path for path in paths if path.suffix.lower() == ".csv"]
    listed = [clip for path in lists for clip in read_clip_list(path) if clip.truth == "clear"]
    scenes = {clip.scene for clip in listed}
    if camera in scenes:
        listed = [clip for clip in listed if clip.scene == camera]
    elif camera is not None and scenes & set(settings.cameras):
        raise UserError(f"{lists[0]}: lists no clear clips from the camera {camera}")
    elif len(scenes) > 1:
        raise UserError(f"{lists[0]}: its clips are from several cameras; choose one with --camera")
    elif camera is None:
        camera = next(iter(scenes & set(settings.cameras)), None)
    recordings = find_recordings([*(p for p in paths if p not in lists), *(c.file for c in listed)])
    if not recordings:
        raise UserError(f"{lists[0]}: lists no clear clips")
    if settings.cameras:
        camera = camera_for(recordings[0], settings, camera)
    own = analysis_settings(settings, camera if settings.cameras else None, profile)

    calibration, read = Calibration(own), 0
    for path in recordings:
        typer.echo(f"Watching {readable(path)}", err=True)
        try:
            calibration.watch(sampled_frames(path, own))
            read += 1
        except SourceError as error:
            typer.echo(f"error: {readable(str(error))}", err=True)
    if read:
        typer.echo(proposal_yaml(calibration.propose(), own, camera), nl=False)
    return read == len(recordings)
