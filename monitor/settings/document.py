"""YAML as nested dicts, lists and text, with the line of every key."""

import os
import re
from dataclasses import dataclass, field

import yaml

from monitor.errors import SettingsError
from monitor.settings.syntax import MAX_DEPTH, MAX_VALUES, compose, plain_spacing

KeyPath = tuple[str | int, ...]

_NULL_TAG = "tag:yaml.org,2002:null"
_MERGE_TAG = "tag:yaml.org,2002:merge"
_VARIABLE = re.compile(r"\$(\$?)\{([^}]*)\}")
_CURLY_QUOTED = re.compile("[\u2018\u201c\u201e].*[\u2019\u201c\u201d]")
_UNBRACED_VARIABLE = re.compile(r"\$(\w+)")
# In "Gate #2" YAML sees a comment. After a password, any # with no space behind it may be its own.
_CUT_SHORT = {"password": re.compile(r" +#\S")} | dict.fromkeys(
    ("name", "path", "source", "username"), re.compile(r" #\d")
)


@dataclass
class Document:
    name: str
    values: object = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    texts: dict[KeyPath, str] = field(default_factory=dict)  # as typed

    def error(self, path: KeyPath, problem: str, *, at: KeyPath = ()) -> SettingsError:
        """One line naming the file, the key, and the line of that key or else of `at`."""
        at = at or path
        stated = (at[:length] for length in range(len(at), 0, -1))
        line = next((self.lines[keys] for keys in stated if keys in self.lines), None)
        place = f"{self.name}, line {line}" if line else self.name
        key = "".join(f"[{k + 1}]" if isinstance(k, int) else f".{_cut(k)}" for k in path)[1:]
        # Escaped, so that an invisible character in a key can be seen.
        key = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in key)
        return SettingsError(": ".join(filter(None, [place, key, problem])))


def _cut(key: str) -> str:
    """A URL, or a colon with no space after it, makes a key of what may be a secret."""
    return re.sub(r"(?s):\S.*", ":...", key)


def read_document(text: str, name: str, only: str | None = None) -> Document:
    """With `only`, other sections are left unread, and their variables need not be set."""
    document = Document(name)
    text = plain_spacing(text.removeprefix("\ufeff"))
    root = compose(text, name)
    if only and isinstance(root, yaml.MappingNode):
        root.value = [(key, value) for key, value in root.value if key.value == only]
    if root is not None:
        document.values = _Reader(document, text).read(root, ())
    return document


class _Reader:
    def __init__(self, document: Document, text: str) -> None:
        self._document = document
        self._text = text
        self._values_left = MAX_VALUES  # aliases count each time they are used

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
        assert isinstance(node, yaml.ScalarNode)
        if fix := self._misreading(node, path):
            raise self._document.error(path, fix)
        if node.tag == _NULL_TAG:
            return None
        self._document.texts[path] = node.value
        return _VARIABLE.sub(lambda match: self._variable(match, path), node.value)

    def _misreading(self, node: yaml.ScalarNode, path: KeyPath) -> str | None:
        """The fix for a value that YAML would read otherwise than it was meant."""
        key, value = str(path[-1]) if path else "", node.value
        typed = self._text[node.start_mark.index : node.end_mark.index]
        if node.style == '"' and key in ("username", "password") and not value.isprintable():
            return "a backslash in double quotes starts an escape; use single quotes"
        if node.style:
            return None
        if "\n" in typed:
            return "runs on into the next line; write each setting as `key: value`"
        if _CURLY_QUOTED.fullmatch(value):
            return "these are a word processor's quotes; use straight ones"
        if (variable := _UNBRACED_VARIABLE.fullmatch(value)) and variable[1] in os.environ:
            return "write ${NAME} for a variable, or put a plain $ in single quotes"
        if "${" in value:
            return None
        # YAML takes #pw for a comment and &pw for an anchor, and the password would vanish.
        if key == "password" and (node.tag == _NULL_TAG or typed.startswith("&")):
            return "put the password in single quotes, or remove the key"
        if key in _CUT_SHORT and _CUT_SHORT[key].match(self._text, node.end_mark.index):
            return "put the value in single quotes, to show whether the # is part of it"
        return None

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
