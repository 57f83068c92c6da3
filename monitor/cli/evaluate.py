"""`smoke-monitor evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def evaluate(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="CLIPS.csv|FOLDER",
            help="A list of labelled clips, or a folder that holds images/ and masks/.",
            readable=False,
        ),
    ],
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take zones and thresholds from this file.")
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use this camera's settings. Default: the clip's scene."),
    ] = None,
    profile: Annotated[
        Literal["site", "lookout"] | None, typer.Option(help="Score only this profile's clips.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the scores and a sheet of failures.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score the detector on labelled footage.

    Exits 0 if everything was read, whatever the score.
    """
    from monitor.evaluation.command import Evaluation
    from monitor.settings.loading import load_settings
    from monitor.settings.root import Settings

    evaluation = Evaluation(load_settings(config) if config else Settings(), out, as_json)
    evaluation.run(path, camera, profile)
    raise typer.Exit(1 if evaluation.unreadable else 0)
