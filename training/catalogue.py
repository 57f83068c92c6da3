"""The stills and clips in a data folder, and which side of the split each is on."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FOLDS = 3
_VALIDATION_EVERY = 12
# This source's masks are machine-made and often miss thin smoke.
_ROUGH_MASKS = "yomvol/fire-smoke-segmentation"
_WEATHER_SOURCES = (
    "haileyesus34/image-classification-using-RandomForest",
    "niranjan4r/CNN_Weather_Classification",
)

Box = tuple[float, ...]


@dataclass(frozen=True)
class Still:
    path: Path
    mask: Path | None
    rough_mask: bool
    boxes: tuple[Box, ...]
    validation: bool
    weather: bool

    @property
    def smoky(self) -> bool:
        return bool(self.mask or self.boxes)


@dataclass(frozen=True)
class Clip:
    path: Path
    profile: str
    truth: str
    scene: str
    onset_s: float | None
    box: Box | None
    trainable: bool
    fold: int
    weather: bool


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def stills(data: Path) -> list[Still]:
    """Every training still. The paper's two sets are for measuring and are not listed."""
    folder = data / "stills"
    boxes = defaultdict(list)
    for row in _rows(folder / "boxed" / "boxes.csv"):
        corners = tuple(float(row[key]) for key in ("x0", "y0", "x1", "y1"))
        boxes[f"boxed/images/{row['file']}"].append(corners)
    found = []
    for index, row in enumerate(_rows(folder / "sources.csv")):
        path, group = folder / row["file"], row["file"].split("/")[0]
        if group in ("masked", "boxed", "clear"):
            mask = folder / group / "masks" / f"{path.stem}.png" if group == "masked" else None
            rough = row["source_repo"] == _ROUGH_MASKS
            validation = bool(mask) and not rough and index % _VALIDATION_EVERY == 0
            weather = row["source_repo"] in _WEATHER_SOURCES
            found.append(Still(path, mask, rough, tuple(boxes[row["file"]]), validation, weather))
    return found


def clips(data: Path) -> list[Clip]:
    """Every clip. Scenes are dealt to the folds in turn, like with like, before any is watched."""
    rows = _rows(data / "video.csv")
    folds: dict[str, int] = {}
    for row in sorted(rows, key=lambda r: (r["profile"], r["truth"], r["tags"], r["scene"])):
        folds.setdefault(row["scene"], len(folds) % FOLDS)
    return [
        Clip(
            data / "video" / row["file"],
            row["profile"],
            row["truth"],
            row["scene"],
            float(row["onset_s"]) if row["onset_s"] else None,
            tuple(map(float, row["box"].split())) or None,
            row["use"] == "any",
            folds[row["scene"]],
            "clouds" in row["tags"].split(),
        )
        for row in rows
    ]
