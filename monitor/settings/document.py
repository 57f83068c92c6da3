"""YAML as nested dicts, lists and text, with the line of every key."""

import os
import re
from dataclasses import dataclass, field

import yaml

from monitor.errors import SettingsError

MAX_DEPTH = 20
MAX_VALUES = 200_000  # aliases counted each time they are used

KeyPath = tuple[str | int, ...]

_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"
_VARIABLE = re.compile(r"\$(\$?)\{([^}]*)\}")
_PASTED_SPACES = re.compile(r"(?m)^[ \xa0]+|(?<=:)\xa0+")
# What PyYAML says, and what the person who typed the line has to do about it.
_SYNTAX_FIXES = {
    r"'\t'": "tabs cannot be used here; use spaces",
    "'`'": "remove the ``` lines around the settings",
    "escape": r"a backslash in double quotes starts an escape; put the value in single quotes",
    "mapping values are not allowed": "check the indentation, and put a space after each colon",
    "cannot start any token": "put the value in single quotes",
    "alias": "put a value that starts with * in single quotes",
    "flow": "close each { and [, and put values with ${...}, commas or brackets in quotes",
    "block": "check the indentation: keys of one section start in the same column",
}


@dataclass
class Document:
    name: str
    values: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    texts: dict[KeyPath, str] = field(default_factory=dict)  # as typed

    def error(self, path: KeyPath, problem: str, *, hide_key: bool = False) -> SettingsError:
        """One line naming the file, the line and the key, or with `hide_key` its section."""
        stated = (path[:length] for length in range(len(path), 0, -1))
        line = next((self.lines[keys] for keys in stated if keys in self.lines), None)
        place = f"{self.name}, line {line}" if line else self.name
        shown = path[:-1] if hide_key else path
        key = "".join(f"[{k + 1}]" if isinstance(k, int) else f".{k}" for k in shown)[1:]
        return SettingsError(": ".join(filter(None, [place, " ".join(key.split()), problem])))


def read_document(text: str, name: str, only: str | None = None) -> Document:
    """With `only`, other sections are left unread, and their variables need not be set."""
    document = Document(name)
    # Text pasted from a web page has no-break spaces, which YAML takes for letters.
    text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        root = yaml.compose(text, _PlainLoader)
    except yaml.MarkedYAMLError as error:
        raise SettingsError(f"{name}, {_describe_syntax(error)}") from None
    except yaml.YAMLError:
        raise SettingsError(f"{name}: holds control characters; remove them") from None
    if only and isinstance(root, yaml.MappingNode):
        root.value = [(key, value) for key, value in root.value if key.value == only]
    if root is not None:
        document.values = _Reader(document).read(root, ())
    return document


def _describe_syntax(error: yaml.MarkedYAMLError) -> str:
    said = f"{error.problem} {error.context}"
    unclosed = any(word in str(error.context) for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if unclosed else error.problem_mark
    # Not str(error): that quotes the line, which may hold a password.
    fix = next((fix for clue, fix in _SYNTAX_FIXES.items() if clue in said), error.problem)
    return f"line {mark.line + 1 if mark else 1}: not valid YAML: {fix}"


def _has_anchor(node: yaml.Node) -> bool:
    """Other than before a quoted value or a variable, where it is surely meant."""
    mark = node.start_mark
    unquoted = getattr(node, "style", None) is None and "${" not in node.value
    return unquoted and str(mark.buffer).startswith("&", mark.pointer)


class _PlainLoader(yaml.SafeLoader):
    def fetch_tag(self) -> None:
        # A tag would swallow the start of a value, and types come from the schema anyway.
        raise yaml.MarkedYAMLError(
            problem="put a value that starts with ! in single quotes", problem_mark=self.get_mark()
        )

    def fetch_more_tokens(self) -> None:
        # PyYAML reads deep nesting in quadratic time.
        if self.flow_level + len(self.indents) > MAX_DEPTH:
            raise yaml.MarkedYAMLError(
                problem=f"nested more than {MAX_DEPTH} deep",
                problem_mark=self.get_mark(),
            )
        super().fetch_more_tokens()


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._values_left = MAX_VALUES

    def read(self, node: yaml.Node, path: KeyPath, depth: int = 0) -> object:
        self._values_left -= 1
        if self._values_left < 0 or depth > MAX_DEPTH:
            raise self._document.error(
                path[:1], f"aliases expand to over {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            )
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self._document.lines[(*path, index)] = item.start_mark.line + 1
            return [self.read(item, (*path, i), depth + 1) for i, item in enumerate(node.value)]
        # YAML takes #pw for a comment and &pw for an anchor, and the password would vanish.
        if path[-1:] == ("password",) and (node.tag == _NULL_TAG or _has_anchor(node)):
            raise self._document.error(path, "put the password in single quotes, or remove the key")
        if node.tag == _NULL_TAG:
            return None
        self._document.texts[path] = node.value
        return _VARIABLE.sub(lambda match: self._variable(match, path), node.value)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._document.error(path, "a key must be plain text")
            if key_node.tag == _MERGE_TAG:
                merged = self._merged(value_node, path, depth) | merged
                continue
            key, lines = key_node.value, self._document.lines
            first_line = lines.get((*path, key))
            lines[(*path, key)] = key_node.start_mark.line + 1
            if key in own:
                raise self._document.error((*path, key), f"already on line {first_line}; keep one")
            own[key] = self.read(value_node, (*path, key), depth)
        return merged | own

    def _merged(self, node: yaml.Node, path: KeyPath, depth: int) -> dict[str, object]:
        merged: dict[str, object] = {}
        for part in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            values = self.read(part, path, depth)
            if not isinstance(values, dict):
                raise self._document.error(path, "<< must name a section, as in <<: *defaults")
            merged = values | merged
        return merged

    def _variable(self, match: re.Match[str], path: KeyPath) -> str:
        escaped, name = match.groups()
        if escaped:
            return match[0][1:]
        if not name.isidentifier():
            raise self._document.error(path, "write ${NAME} for a variable, or $${ for a plain ${")
        if name not in os.environ:
            raise self._document.error(path, f"set the environment variable {name}")
        return os.environ[name]
