"""The building blocks of every settings section."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    """A group of settings that refuses keys it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def overridden_by(self, other: Self) -> Self:
        """Return these settings with every key that `other` states replaced."""
        return self.model_copy(update={key: getattr(other, key) for key in other.model_fields_set})


def _read_percent(value: object) -> object:
    if isinstance(value, str) and value.endswith("%"):
        return float(value[:-1]) / 100
    return value


Fraction = Annotated[float, BeforeValidator(_read_percent), Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0)]
Name = Annotated[str, Field(min_length=1, max_length=100)]
