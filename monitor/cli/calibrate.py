"""`smoke-monitor calibrate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def calibrate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Smoke-free recordings from one camera, or a CSV list: its clear clips are used.",
            readable=False,
        ),
    ],
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from the settings in this file.")
    ] = None,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="The camera in --config that they are from.")
    ] = None,
    profile: Annotated[
        Literal["site", "lookout"] | None,
        typer.Option(help="site: indoors and yards. lookout: distant fires, a frame a minute."),
    ] = None,
) -> None:
    """Propose thresholds and ignore zones, as YAML."""
    from monitor.evaluation.calibrating import run_calibration
    from monitor.settings.loading import load_settings
    from monitor.settings.root import Settings

    settings = load_settings(config) if config else Settings()
    raise typer.Exit(0 if run_calibration(paths, settings, camera, profile) else 1)
