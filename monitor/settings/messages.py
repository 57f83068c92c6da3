"""Pydantic's findings in the words of somebody editing the file.

No message repeats a value other than a number: it could be a password.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from monitor.errors import SettingsError
from monitor.settings.document import Document, KeyPath
from monitor.settings.fields import Section
from monitor.settings.root import Settings

_SECTION = "needs keys under it, each indented and written as `key: value`"
_LIST = "needs a list, such as [first, second]"
_CORNERS = "[[0, 0], [0.5, 0], [0.5, 0.5]]"
_FIRST_LINES: dict[KeyPath, str] = {
    ("cameras",): "source: ADDRESS",
    ("zones",): f"polygon: {_CORNERS}",
    ("destinations",): "apprise: URL",
}
_FIXES = {
    "missing": "this is missing; add it",
    "model_type": _SECTION,
    "dict_type": _SECTION,
    "list_type": _LIST,
    "tuple_type": "needs a point, such as [0.1, 0.5]",
    "string_type": "needs text; put it in single quotes",
    "bool_parsing": "write true or false",
    "literal_error": "write {expected}",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "too_short": "needs at least {min_length} entries",
    "too_long": "takes at most {max_length} entries",
    "string_too_short": "is empty; give it a value",
    "value_error": "{error}",
}
_DECIMAL_COMMA = re.compile(r"\d*,\d+\s*%?")
_WITH_UNIT = re.compile(r"\d[\d.:]*\s*[^\d\s.:].*|\d+:[\d:]+")
_LARGE_FRACTION = re.compile(r"0?\.[2-9]\d*")
_UNITS = ("seconds", "days", "gigabytes", "fps")


def explain(error: ValidationError, document: Document) -> SettingsError:
    findings = error.errors()
    # A misspelt key also makes the right one go missing; the misspelling is the cause.
    finding = min(findings, key=lambda found: found["type"] != "extra_forbidden")
    path = tuple(key for key in finding["loc"] if key != "[key]")
    if path[:1] == ("cameras",) and path[:4] not in document.lines and path[2:4] in document.lines:
        path = path[2:]  # the camera inherited it
    # In {password: a,b} or {password:ab}, YAML makes a key of part of the value.
    bare_key = finding["type"] == "extra_forbidden" and finding["input"] is None
    if bare_key and (stray := _stray_text(path)):
        return document.error(path[:-1], stray, at=path)
    if finding["type"] == "extra_forbidden" and _is_misplaced_section(path):
        return document.error(
            path[:-1], "this is indented like a name; move it to the margin, or under a camera"
        )
    if finding["type"] == "extra_forbidden":
        absent = [found["loc"] for found in findings if found["type"] == "missing"]
        beside = [str(keys[-1]) for keys in absent if keys[:-1] == path[:-1]]
        return document.error(path, _unknown_key(path, beside))
    fix = _fix(finding, path)
    # A check across keys belongs to their section, but starts by naming the key at fault.
    named = tuple(fix.split()[0].split("."))
    at = next((keys for keys in (path + named, named) if keys in document.lines), path)
    return document.error(path, fix, at=at if finding["type"] == "value_error" else path)


def doubts(document: Document) -> Iterator[SettingsError]:
    """Values that are valid, but more likely a percentage that lost its sign."""
    for path, text in document.texts.items():
        if path[-2:] == ("alerts", "alarm_area") and _LARGE_FRACTION.fullmatch(text):
            yield document.error(
                path, f"{text} is {float(text):.0%} of the view; is {text}% meant?"
            )


def _fix(finding: ErrorDetails, path: KeyPath) -> str:
    kind, value = finding["type"], finding["input"]
    if kind == "model_type" and path[-2:-1] in _FIRST_LINES:
        return f"needs keys indented under it, starting with `{_FIRST_LINES[path[-2:-1]]}`"
    if kind == "dict_type" and isinstance(value, list):
        return "give each entry a name, as `name:` with no dash, and indent the rest under it"
    if kind == "list_type" and (path[-1] == "polygon" or path[-2:-1] == ("ignore",)):
        return f"needs corners, such as {_CORNERS}"
    if value is None and kind != "value_error":
        return "has no value; give one, or remove the line"
    if kind in ("float_parsing", "int_parsing"):
        return _not_a_number(str(path[-1]), str(value).strip(), whole=kind == "int_parsing")
    if kind == "too_long" and finding["ctx"]["field_type"] == "Tuple":
        return "a point is two numbers, with a point and not a comma for decimals: [0.1, 0.5]"
    if kind == "less_than_equal" and isinstance(path[-1], int):
        return "corners are not in pixels; they run from [0, 0] at the top left to [1, 1]"
    if kind == "less_than_equal" and finding["ctx"]["le"] == 1 and path != ("version",):
        return "must be at most 1 (100%); write a fraction such as 0.02, or a percentage such as 2%"
    limits = {k: f"{v:g}" if type(v) is float else v for k, v in finding.get("ctx", {}).items()}
    return _FIXES[kind].format(**limits) if kind in _FIXES else finding["msg"]


def _not_a_number(key: str, text: str, *, whole: bool) -> str:
    if _DECIMAL_COMMA.fullmatch(text):
        return "write numbers with a decimal point and no comma, such as 1.5 or 1500"
    unit = next((unit for unit in _UNITS if key.endswith(unit)), None)
    if unit and _WITH_UNIT.fullmatch(text):
        return f"write a plain number of {unit}, with no unit after it"
    if key.endswith("area"):
        return "write a part of the picture, such as 2% or 0.02"
    return "write a whole number" if whole else "write a number"


def _stray_text(path: KeyPath) -> str | None:
    key = str(path[-1])
    if ":" in key:
        return "put a space after each colon"
    if key.rstrip("% ").isdecimal():
        return "a comma ends a value here; in numbers use a decimal point"
    if "password" in (known := _section_at(path[:-1]).model_fields) and not (
        get_close_matches(key, known) or _homes(key, Settings, "")
    ):
        return "stray text; put a value that holds a comma in single quotes"
    return None


def _is_misplaced_section(path: KeyPath) -> bool:
    """Whether a section such as `alerts`, indented one step, was taken for a camera."""
    named_like_one = len(path) == 3 and path[0] == "cameras" and path[1] in Settings.model_fields
    return named_like_one and path[2] in _section_at(path[1:2]).model_fields


def _unknown_key(path: KeyPath, missing: list[str]) -> str:
    if missing:
        return f"unknown key; did you mean {missing[0]}?"
    key = str(path[-1])
    known = list(_section_at(path[:-1]).model_fields)
    if homes := _homes(key, Settings, ""):
        return f"this key belongs {' or '.join(homes[:2])}; check the indentation"
    if similar := get_close_matches(key.lower(), known, n=1):
        return f"unknown key; did you mean {similar[0]}?"
    return f"unknown key; the keys here are {', '.join(known)}"


def section_in(annotation: object) -> type[Section] | None:
    """The kind of section that a field holds: itself, optionally, or one per name."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(section_in, get_args(annotation))), None)


def _section_at(path: KeyPath) -> type[Section]:
    section: type[Section] = Settings
    keys = iter(path)
    for key in keys:
        field = section.model_fields[str(key)]
        section = section_in(field.annotation) or section
        if isinstance(field.default, dict):
            next(keys, None)  # the user's name for it
    return section


def _homes(key: str, section: type[Section], prefix: str) -> list[str]:
    """Every place where `key` is valid, the shallowest first."""
    homes = []
    if key in section.model_fields:
        homes.append(f"under {prefix[:-1]}" if prefix else "at the left margin")
    for name, field in section.model_fields.items():
        if inner := section_in(field.annotation):
            named = "NAME." if isinstance(field.default, dict) else ""
            homes += _homes(key, inner, f"{prefix}{name}.{named}")
    return sorted(homes, key=lambda home: home.count("."))
