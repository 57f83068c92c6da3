"""Staged smoke and nuisances over real clear clips, each scored by a network that never saw it.

python -m benchmarks.detection.staged DATA [--runs FOLDER]
"""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.detection.held_out import Runs, held_out_clips
from monitor.cores import usable_cores
from monitor.detection.detector import Detector
from monitor.evaluation.clip_list import LabelledClip
from monitor.evaluation.clips import sampled_frames, score_clip
from monitor.evaluation.contact_sheet import write_contact_sheet
from monitor.evaluation.scoring import Totals
from monitor.settings.analysis import AnalysisSettings
from tests.detection import stagings

_LEAD_IN_S = 6
_NUISANCE_S = 14
_MOST_BACKGROUND_FRAMES = 100


def main(
    data: Path,
    runs: Runs = None,
    every: Annotated[int, typer.Option(help="Stage each case over every nth clear clip.")] = 1,
    only: Annotated[list[str] | None, typer.Option(help="Names of stagings.")] = None,
    sheet: Path | None = None,
):
    settings = AnalysisSettings()
    scenes = []
    for clip, weights in held_out_clips(data, runs):
        # Smoke does not start in mid-air, so clips of nothing but sky are left out.
        if clip.truth == "clear" and not {"clouds", "lightning"} & set(clip.tags):
            frames = islice(sampled_frames(clip.file, settings), _MOST_BACKGROUND_FRAMES)
            scenes.append((clip.file.stem, [frame.rgb(stagings.SIZE) for frame in frames], weights))

    failures = []
    for number, staging in enumerate([*stagings.SMOKE, *stagings.NUISANCES]):
        if only and staging.__name__ not in only:
            continue

        def score(seed, staging=staging):
            name, backgrounds, weights = scenes[seed]
            begins_s = 0 if staging is stagings.plume_already_there else _LEAD_IN_S
            ends_s = begins_s + stagings.SMOKE.get(staging, _NUISANCE_S)
            truth = "smoke" if staging in stagings.SMOKE else "clear"
            clip = LabelledClip(file=f"{staging.__name__} {name}", truth=truth, onset_s=begins_s)
            frames = stagings.staged(backgrounds, staging, begins_s, ends_s, seed)
            return score_clip(clip, frames, settings, Detector(settings.detection, weights))

        with ThreadPoolExecutor(usable_cores()) as pool:
            scores = list(pool.map(score, range(number % every, len(scenes), every)))
        failures += [score.picture for score in scores if score.picture is not None]
        totals = Totals.of(scores)
        line = (
            f"{staging.__name__}: false alarms in {totals.clips_with_false_alarms}/{totals.clips}"
        )
        if staging in stagings.SMOKE:
            line += (
                f", found {totals.found}, median delay {totals.median_delay_s or math.inf:.1f} s"
            )
        print(line, flush=True)
    if sheet:
        write_contact_sheet(failures, sheet)


if __name__ == "__main__":
    typer.run(main)
