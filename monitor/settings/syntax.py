"""From text to YAML's tree of nodes, or to the line that is not YAML and what to do about it."""

import re
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.resolver import Resolver

from monitor.errors import SettingsError

MAX_DEPTH = 20
MAX_VALUES = 200_000

# Text pasted from a web page has no-break spaces, which YAML takes for letters. Tabs are only
# ambiguous where they indent a key.
_ODD_SPACES = re.compile(r"(?m)^[ \xa0]+|(?<=:)[ \t\xa0]+|(?<![ \t\xa0])[ \t\xa0]+(?=#|\r?$)")
_TAB_INDENT = re.compile(r" *\t")
_QUOTE = "put a value that starts with {} in single quotes"
# What the parser says, and what the person who typed the line has to do about it.
_FIXES = {
    "escape|hexdecimal": "a backslash in double quotes starts an escape; use single quotes",
    "mapping values": "check the indentation, and put a space after each colon",
    "simple key": "write each setting as `key: value`, with a space after the colon",
    "cannot start any token|block scalar|sequence entries": "put the value in single quotes",
    "alias": _QUOTE.format("*"),
    "anchor": _QUOTE.format("&"),
    "tag": _QUOTE.format("!"),
    "quoted scalar": "the quote that opens here is never closed",
    "single document": "remove the --- line; a file holds one set of settings",
    "depth": f"nested more than {MAX_DEPTH} deep",
    "too many": f"over {MAX_VALUES:,} keys and values",
    "flow": "close each { and [, and put values with ${...}, commas or brackets in quotes",
    "block": "check the quotes, and the indentation: keys of one section start in one column",
}


def plain_spacing(text: str) -> str:
    """`text`, as long as before, with ordinary spaces where others were typed for them."""
    return _ODD_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)


def compose(text: str, name: str) -> yaml.Node | None:
    """`text` has no byte-order mark, so that the nodes' positions count from its start."""
    try:
        return _Composer(text).get_single_node()
    except yaml.MarkedYAMLError as error:
        raise SettingsError(f"{name}, {_describe(error, text)}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise SettingsError(f"{name}, line {line}: remove the control character") from None


class _Composer(Composer, Resolver):
    """Builds the tree from libyaml's events, and stops as soon as it passes a limit."""

    def __init__(self, text: str) -> None:
        Composer.__init__(self)
        Resolver.__init__(self)
        parser = yaml.CSafeLoader(text)
        self.check_event, self.peek_event = parser.check_event, parser.peek_event
        self.get_event = parser.get_event
        self._depth = self._values = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event: Any = self.peek_event()
        self._depth, self._values = self._depth + 1, self._values + 1
        # A tag would swallow the start of a value, and types come from the schema anyway.
        if getattr(event, "tag", None):
            raise yaml.MarkedYAMLError(problem="tag", problem_mark=event.start_mark)
        if self._depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem="depth", problem_mark=event.start_mark)
        if self._values > MAX_VALUES:
            raise yaml.MarkedYAMLError(problem="too many", problem_mark=event.start_mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


def _describe(error: yaml.MarkedYAMLError, text: str) -> str:
    """Not `str(error)`: that may quote part of a password."""
    unclosed = re.search("quoted|flow|simple key", str(error.context))
    mark = error.context_mark if unclosed else error.problem_mark
    assert mark
    line_start = mark.index - mark.column
    if _TAB_INDENT.match(text, line_start):
        fix = "tabs cannot indent a line; use spaces"
    elif text.startswith("```", line_start):
        fix = "remove the ``` lines around the settings"
    else:
        said = f"{error.problem} {error.context}"
        fix = next((f for clue, f in _FIXES.items() if re.search(clue, said)), str(error.problem))
    return f"line {mark.line + 1}: not valid YAML: {fix}"
