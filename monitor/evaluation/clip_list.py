"""A CSV list of recordings and what is in each."""

import csv
import io
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from monitor.errors import UserError
from monitor.settings.analysis import ProfileName
from monitor.settings.fields import Fraction, Seconds

Truth = Literal["smoke", "clear", "mist", "unscored"]
MAX_LIST_BYTES = 20_000_000

_Words = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
_AnyCase = BeforeValidator(str.lower)
# Our own exports put an apostrophe before a name that a spreadsheet would run as a formula.
_Unescaped = BeforeValidator(lambda text: re.sub(r"^'(?=\s*[-=+@])", "", text))


class LabelledClip(BaseModel, frozen=True, allow_inf_nan=False):
    file: Path
    truth: Annotated[Truth, _AnyCase]
    profile: Annotated[ProfileName, _AnyCase] = "site"
    scene: Annotated[str, _Unescaped] = ""
    tags: Annotated[tuple[str, ...], _Words] = ()
    onset_s: Seconds | None = None
    box: Annotated[tuple[Fraction, Fraction, Fraction, Fraction], _Words] = (0, 0, 1, 1)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.truth == "smoke" and self.onset_s is None:
            raise ValueError("a smoke clip needs onset_s, the second at which smoke first shows")
        left, top, right, bottom = self.box
        if left >= right or top >= bottom:
            raise ValueError("box must be left, top, right and bottom, in that order")
        return self


def read_clip_list(path: Path) -> list[LabelledClip]:
    """Files are looked for beside the list, and in a folder of the list's name."""
    lines = io.StringIO(_read_text(path), newline="")
    # Spreadsheets in much of Europe separate with semicolons.
    delimiter = max(",;\t", key=lines.getvalue().lstrip().partition("\n")[0].count)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    filled = ([cell.strip() for cell in row] for row in rows if "".join(row).strip())
    try:
        columns = [name.lower() for name in next(filled, [])]
        if columns.count("file") != 1 or columns.count("truth") != 1:
            raise UserError(
                f"{path}: the first line must name the columns file and truth, once each"
            )
        clips = [_clip(columns, row, path) for row in filled]
    except (csv.Error, ValueError) as error:
        raise UserError(f"{path}, line {rows.line_num}: {_reason(error)}") from None
    if not clips:
        raise UserError(f"{path}: lists no clips")
    return clips


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise UserError(f"{path}: a clip list may be at most {MAX_LIST_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: not a list of clips in UTF-8; save it as CSV UTF-8") from None


def _clip(columns: list[str], row: list[str], path: Path) -> LabelledClip:
    if any(row[len(columns) :]):
        raise ValueError("more values than columns; put quotes around a value that has a comma")
    clip = LabelledClip.model_validate({k: v for k, v in zip(columns, row, strict=False) if v})
    beside, inside = path.parent / clip.file, path.with_suffix("") / clip.file
    return clip.model_copy(
        update={"file": inside if inside.exists() and not beside.exists() else beside}
    )


def _reason(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    if first["loc"][0] == "box":
        return "box must be four fractions from 0 to 1, such as 0.2 0.1 0.6 0.5"
    found = "" if first["type"] == "missing" else f", not {first['input']}"
    return f"{first['loc'][0]}: {first['msg'].lower()}{found}"
