"""`smoke-monitor segment`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def segment(
    images: Annotated[
        list[Path],
        typer.Argument(metavar="IMAGE...", help="Images, or folders of them.", readable=False),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write each mask as DIR/NAME.png.")],
    method: Annotated[
        Literal["smoke", "paper"],
        typer.Option(
            help="smoke: white where there is smoke. paper: TSDPC's plain clusters, from black "
            "for the darkest to white for the brightest, with no word on which is smoke."
        ),
    ] = "smoke",
    explain: Annotated[
        bool, typer.Option("--explain", help="Also draw each step, as DIR/NAME-explain.png.")
    ] = False,
) -> None:
    """Mark the smoke in still images.

    Exits 0 if every image was read, smoke or not.
    """
    from monitor.segmenting import segment_files

    raise typer.Exit(0 if segment_files(images, out, method == "paper", explain) else 1)
