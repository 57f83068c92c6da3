"""`smoke-monitor replay`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def replay(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Videos, folders of videos, folders of images.", readable=False
        ),
    ],
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take zones and thresholds from this file.")
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Use this camera's settings. Default: the one named like the file."
        ),
    ] = None,
    profile: Annotated[
        Literal["site", "lookout"] | None,
        typer.Option(help="site: indoors and yards. lookout: distant fires, a frame a minute."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a report, overlay video, events, CSV, snapshots."),
    ] = None,
    video: Annotated[bool, typer.Option(help="With --out, write the overlay video.")] = True,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print only events, as JSON Lines.")
    ] = False,
    frame_interval: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=0.001,
            max=86400,
            help="Time between images, or frames with no timestamps. Images: 0.2; lookout: 60.",
        ),
    ] = None,
    key_frames_only: Annotated[
        bool, typer.Option("--key-frames-only", help="Much faster, but sees smoke later.")
    ] = False,
    hardware_decoding: Annotated[
        str | None, typer.Option(metavar="DEVICE", help="Decode on cuda, qsv, d3d11va or the like.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=256, help="Cores to use. Default: all.")
    ] = None,
    notify: Annotated[
        bool, typer.Option("--notify", help="Send the events to the destinations in --config.")
    ] = False,
) -> None:
    """Look for smoke in recordings.

    Exits 0 if every input was read, smoke or not.
    """
    from monitor.replay.command import Request, run_replay

    request = Request(
        paths=paths,
        config=config,
        camera=camera,
        profile=profile,
        out=out,
        video=video,
        as_json=as_json,
        frame_interval_s=frame_interval,
        key_frames_only=key_frames_only,
        hardware_decoding=hardware_decoding,
        jobs=jobs,
        notify=notify,
    )
    raise typer.Exit(0 if run_replay(request) else 1)
