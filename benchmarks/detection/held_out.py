"""Score site clips with a network that was trained without their scenes.

python -m benchmarks.detection.held_out DATA [--runs FOLDER] [--variant greyscale ...]
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.detection.variants import DETECTORS, FORMATS
from monitor.cores import usable_cores
from monitor.detection.detector import Detector
from monitor.evaluation import report
from monitor.evaluation.clip_list import read_clip_list
from monitor.evaluation.clips import sampled_frames, score_clip
from monitor.evaluation.contact_sheet import write_contact_sheet
from monitor.evaluation.scoring import breakdown
from monitor.settings.analysis import AnalysisSettings
from training import catalogue

SENSITIVITIES = ("low", "high")
_FOLD_KEPT_FROM_SHIPPED = 0
Runs = Annotated[Path | None, typer.Option(help="A training run, to cross-validate all folds.")]


def held_out_clips(data, runs):
    """Scored site clips, each with weights that never saw it. `None` is the shipped ones."""
    fold_of = {clip.path.name: clip.fold for clip in catalogue.clips(data)}
    return [
        (clip, runs and runs / f"site-without-fold-{fold_of[clip.file.name]}.onnx")
        for clip in read_clip_list(data / "video.csv")
        if clip.profile == "site" and clip.truth != "unscored"
        if runs or fold_of[clip.file.name] == _FOLD_KEPT_FROM_SHIPPED
    ]


def score_variant(clips, variant):
    sensitivity = variant if variant in SENSITIVITIES else "normal"
    settings = AnalysisSettings(detection={"sensitivity": sensitivity})

    def score(clip, weights):
        frames = FORMATS.get(variant, FORMATS["original"])(sampled_frames(clip.file, settings))
        detector = DETECTORS.get(variant, Detector)(settings.detection, weights)
        return score_clip(clip, frames, settings, detector)

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(score, *zip(*clips, strict=True)))


def main(
    data: Path,
    runs: Runs = None,
    variant: Annotated[list[str] | None, typer.Option()] = None,
    sheet: Annotated[Path | None, typer.Option(help="Where to draw the failures.")] = None,
):
    known = [*DETECTORS, *SENSITIVITIES, *list(FORMATS)[1:]]
    if unknown := set(variant or ()) - set(known):
        raise typer.BadParameter(f"no variant {min(unknown)}; choose from {', '.join(known)}")
    clips, product = held_out_clips(data, runs), None
    for name in variant or known:
        scores = score_variant(clips, name)
        verdicts = [(score.missed, bool(score.false_alarms)) for score in scores]
        if name == "product":
            product = verdicts
            print(*(report.clip_line(s) for s in scores if report.verdict(s) != "quiet"), sep="\n")
            if sheet:
                write_contact_sheet([s.picture for s in scores if s.picture is not None], sheet)
        smoke, clear, mist = (breakdown(scores)[f"site {t}"] for t in ("smoke", "clear", "mist"))
        differ = [
            score.clip.file.stem
            for score, ours, theirs in zip(scores, verdicts, product or verdicts, strict=True)
            if ours != theirs
        ]
        print(
            f"{name}: found {smoke.found}/{smoke.clips}, median delay {smoke.median_delay_s} s, "
            f"false alarms in {clear.clips_with_false_alarms}/{clear.clips} clear and "
            f"{mist.clips_with_false_alarms}/{mist.clips} mist clips"
            + (f"; verdict changed for {differ}" if name in FORMATS and product else ""),
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
