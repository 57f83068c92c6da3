"""python -m training DATA: train every network, carrying on from the last checkpoint."""

from functools import partial
from pathlib import Path
from typing import Annotated

import torch
import typer

from training.catalogue import FOLDS
from training.stages import Training


def train(
    data: Annotated[Path, typer.Argument(exists=True, help="Folder with stills/ and video.csv.")],
    work: Annotated[Path, typer.Option(help="For checkpoints and .onnx files.")] = Path(
        "training/runs"
    ),
    effort: Annotated[float, typer.Option(help="Scales the number of steps.")] = 1,
    seed: int = 0,
    stage: Annotated[list[str] | None, typer.Option(help="Run only these stages.")] = None,
) -> None:
    training = Training(data, work, effort)
    stages = {
        "label": training.label,
        "stills": training.stills,
        "base": training.base,
        "site": training.site,
        "lookout": training.lookout,
    } | {f"fold-{fold}": partial(training.site, fold) for fold in range(FOLDS)}
    if unknown := set(stage or ()) - set(stages):
        raise typer.BadParameter(f"no stage {min(unknown)}; choose from {', '.join(stages)}")
    torch.backends.cudnn.benchmark = True
    for name in stage or stages:
        # The low bits are left for the step number.
        torch.manual_seed((seed * 16 + list(stages).index(name)) * 2**24)
        stages[name]()


typer.run(train)
