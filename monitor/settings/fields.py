"""The building blocks of every settings section.

A settings file gives every value as text, and the field's type decides how to read it. So `01`
stays a name, `0123` a password, and `no` is false only where a yes or no is wanted.
"""

import os
from decimal import Decimal, InvalidOperation
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)


class Section(BaseModel):
    """A group of settings that refuses keys it does not know."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_sections(cls, values: object) -> object:
        """A heading with only comments under it is as good as absent."""
        if not isinstance(values, dict):
            return values
        groups = {k for k, f in cls.model_fields.items() if isinstance(f.default, Section | dict)}
        return {k: value for k, value in values.items() if value is not None or k not in groups}

    @field_validator("*", mode="before")
    @classmethod
    def _choices_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        wanted = cls.model_fields[str(info.field_name)].annotation
        is_choice = Literal in map(get_origin, (wanted, *get_args(wanted)))
        return value.lower() if is_choice and isinstance(value, str) else value

    def overridden_by(self, other: Self) -> Self:
        """Return these settings with every key that `other` states replaced."""
        return self.model_copy(update={key: getattr(other, key) for key in other.model_fields_set})


def _is_percent(value: object) -> bool:
    return isinstance(value, str) and value.rstrip().endswith("%")


def _read_percent(value: object) -> object:
    if not _is_percent(value):
        return value
    digits = str(value).rstrip().removesuffix("%")
    try:
        # Decimal, so that 0.7% is exactly the same float as 0.007.
        return float(Decimal(digits).scaleb(-2))
    except (InvalidOperation, ArithmeticError):
        return value


def _refuse_bare_percent(value: object) -> object:
    try:
        number = float(str(value))
    except ValueError:
        return value
    if 1 <= number <= 100:
        raise ValueError(
            f"{number:g} has no unit; for {number:g} percent write {number:g}% or {number / 100:g}"
        )
    return value


def _printable(name: str) -> str:
    if any(ord(character) < 32 for character in name):
        raise ValueError("a name cannot hold tabs, line breaks or other control characters")
    return name


def resolve_path(path: str | Path, info: ValidationInfo) -> Path:
    """`path` as seen from the settings file's folder."""
    text = str(path)
    if any(ord(character) < 32 for character in text):
        raise ValueError(r"in double quotes \t and \n are control characters; use single quotes")
    if os.name != "nt":
        if PureWindowsPath(text).drive and not text.startswith("/"):
            raise ValueError("this is a Windows path, and this computer does not run Windows")
        text = text.replace("\\", "/")
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / os.path.expanduser(text)  # noqa: PTH111 (Path raises on an unknown user)


Fraction = Annotated[float, BeforeValidator(_read_percent), Field(ge=0, le=1)]
# A part of the picture. A bare 1 is refused: whoever types it means 1%, not the whole view.
Area = Annotated[Fraction, BeforeValidator(_refuse_bare_percent), Field(gt=0)]
Seconds = Annotated[float, Field(ge=0)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_printable)]
SettingsPath = Annotated[Path, AfterValidator(resolve_path), Field(validate_default=True)]
