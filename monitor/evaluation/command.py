"""What `smoke-monitor evaluate` does."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

import typer

import tsdpc
from monitor.arrays import Picture
from monitor.cores import usable_cores
from monitor.errors import SourceError, UserError
from monitor.evaluation import report
from monitor.evaluation.clip_list import LabelledClip, read_clip_list
from monitor.evaluation.clips import sampled_frames, score_clip
from monitor.evaluation.contact_sheet import MOST_TILES, write_contact_sheet
from monitor.evaluation.scoring import ClipScore
from monitor.evaluation.stills import draw_still, find_stills, score_still
from monitor.replay.plan import analysis_settings, camera_for, readable
from monitor.settings.analysis import AnalysisSettings
from monitor.settings.root import Settings

Item = TypeVar("Item")
Score = TypeVar("Score")

_FAILING_F1 = 0.5


@dataclass
class Evaluation:
    settings: Settings
    out: Path | None
    as_json: bool
    unreadable: int = 0

    def run(self, path: Path, camera: str | None, profile: str | None) -> None:
        try:
            if self.out:
                self.out.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                self._stills(path)
            else:
                self._clips(path, camera, profile)
        except BrokenPipeError:
            raise  # the reader has seen enough; typer ends quietly
        except OSError as error:
            raise UserError(f"{error.filename or self.out}: {error.strerror}") from None

    def _clips(self, path: Path, camera: str | None, profile: str | None) -> None:
        def settings_for(clip: LabelledClip) -> AnalysisSettings:
            scene = clip.scene if clip.scene in self.settings.cameras else None
            chosen = camera_for(clip.file, self.settings, camera or scene)
            stated = clip.profile if "profile" in clip.model_fields_set else None
            return analysis_settings(self.settings, chosen, stated)

        def score(clip: LabelledClip) -> ClipScore:
            settings = settings_for(clip)
            clip = clip.model_copy(update={"profile": settings.detection.profile})
            return score_clip(clip, sampled_frames(clip.file, settings), settings)

        clips = [
            clip
            for clip in read_clip_list(path)
            if clip.truth != "unscored" and profile in (None, settings_for(clip).detection.profile)
        ]
        if not clips:
            raise UserError(f"{path}: no {profile or 'labelled'} clips to score")

        scores = []
        for _, result in self._each(clips, score):
            scores.append(result)
            self._say(report.clip_line(result))
        self._say("", *report.totals_table(scores))
        self._finish(
            report.clips_json(scores), [s.picture for s in scores if s.picture is not None]
        )

    def _stills(self, folder: Path) -> None:
        scores = dict(self._each(find_stills(folder), score_still))
        if not scores:
            return
        means = tsdpc.Measures(*map(fmean, zip(*scores.values(), strict=True)))._asdict()
        self._say(f"{len(scores)} images, scored one by one and averaged:")
        self._say(*(f"  {name:10}{value:7.2%}" for name, value in means.items()))
        worst = sorted(scores.items(), key=lambda item: item[1].f1)[: MOST_TILES if self.out else 0]
        images = [
            {"file": readable(s.image), **measures._asdict()} for s, measures in scores.items()
        ]
        failures = [draw_still(still, m.f1) for still, m in worst if m.f1 < _FAILING_F1]
        self._finish({"means": means, "images": images}, failures)

    def _each(
        self, items: Sequence[Item], score: Callable[[Item], Score]
    ) -> Iterator[tuple[Item, Score]]:
        """Scores on every core, in order. What cannot be read is reported and left out."""
        pool = ThreadPoolExecutor(usable_cores())
        try:
            for item, future in [(item, pool.submit(score, item)) for item in items]:
                try:
                    yield item, future.result()
                except SourceError as error:
                    self.unreadable += 1
                    typer.echo(f"error: {readable(str(error))}", err=True)
        finally:
            pool.shutdown(cancel_futures=True)

    def _say(self, *lines: str) -> None:
        if not self.as_json:
            typer.echo("\n".join(lines))

    def _finish(self, results: dict[str, Any], failures: Sequence[Picture]) -> None:
        if self.as_json:
            typer.echo(json.dumps(results))
        if self.out:
            (self.out / "scores.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
            write_contact_sheet(failures, self.out / "failures.jpg")
            sheet = " and failures.jpg" if failures else ""
            self._say(f"Wrote scores.json{sheet} in {readable(self.out)}")
