"""Changing single keys in YAML text, and leaving every other character as it was typed.

Loading and dumping, even with a round-trip library, would re-indent and re-quote the whole file.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import yaml

from monitor.settings.syntax import plain_spacing

_MERGE = "<<"
_COMMENT = re.compile(r"#[^\r\n]*")
_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)|\Z")


@dataclass
class _Node:
    start: int
    end: int
    column: int
    flow: bool = False
    scalar: str | None = None
    items: list["_Node"] = field(default_factory=list)
    entries: dict[str, tuple["_Node", "_Node"]] | None = None  # the key's node and the value's
    alias_of: "_Node | None" = None

    def plain(self) -> object:
        """The value as dicts, lists and text, with aliases followed and ${...} left unexpanded."""
        if self.alias_of:
            return self.alias_of.plain()
        if self.entries is None:
            return [item.plain() for item in self.items] if self.scalar is None else self.scalar
        own = {key: value.plain() for key, (_, value) in self.entries.items()}
        merged = own.pop(_MERGE, [])
        for part in merged if isinstance(merged, list) else [merged]:
            own = (part if isinstance(part, dict) else {}) | own
        return own

    def scalars(self) -> Iterator["_Node"]:
        if self.scalar is not None:
            yield self
        for item in self.items:
            yield from item.scalars()


def has_keys(text: str, path: Sequence[str]) -> bool:
    """Whether the file has a section at `path` with anything in it."""
    values = _parse(text).plain()
    for name in path:
        values = values.get(name) if isinstance(values, dict) else None
    return isinstance(values, dict) and bool(values)


def with_value(text: str, path: Sequence[str], value: object) -> str:
    """`text` with `value` at `path`. Missing sections on the way are added."""
    text, section, depth = _descend(text, path)
    name, *deeper = path[depth:]
    for key in reversed(deeper):
        value = {key: value}
    if section.entries and name in section.entries:
        return _replace(text, section, name, value)
    if section.flow:
        at = section.items[-1].end
        return f"{text[:at]}, {_flow({name: value})[1:-1]}{text[at:]}"
    return _add_lines(text, section.end, _block({name: value}, section.items[0].column))


def without_key(text: str, path: Sequence[str]) -> str:
    """`text` without the key at `path`. Comments on its lines stay."""
    text, section, depth = _descend(text, path)
    if depth < len(path) - 1 or not section.entries or path[-1] not in section.entries:
        return text
    if len(section.entries) == 1:
        return with_value(text, path[:-1], {})
    key, value = section.entries[path[-1]]
    start, end = key.start, value.end
    if section.flow and value is section.items[-1]:
        start = section.items[-3].end
    elif section.flow:
        end = section.items[section.items.index(value) + 1].start
    else:
        start, end = start - key.column, _line_end(text, end)
    return _cut(text, section, key, start, end, "")


def _descend(text: str, path: Sequence[str]) -> tuple[str, _Node, int]:
    """The last section with keys on the way to `path`, and how many keys led there.

    A section borrowed through an alias is first written out, so that its other users keep theirs.
    """
    section = _parse(text)
    for depth, name in enumerate(path[:-1]):
        entries = section.entries or {}
        own = entries[name][1] if name in entries else None
        if own and own.entries:
            section = own
            continue
        if own.alias_of if own else _MERGE in entries:
            values = section.plain()
            if isinstance(values, dict) and values.get(name):
                return _descend(with_value(text, path[: depth + 1], values[name]), path)
        return text, section, depth
    return text, section, len(path) - 1


def _replace(text: str, section: _Node, name: str, value: object) -> str:
    assert section.entries
    key, old = section.entries[name]
    start = text.index(":", key.end) + 1
    end = len(text[: old.end].rstrip("\r\n"))
    if isinstance(value, dict) and value and not section.flow:
        text = _add_lines(text, old.end, _block(value, key.column + 2))
        return _cut(text, section, key, start, end, "")
    gap = text[start : old.start]
    return _cut(
        text, section, key, start, end, (" " if gap.strip(" ") else gap or " ") + _flow(value)
    )


def _cut(text: str, section: _Node, key: _Node, start: int, end: int, new: str) -> str:
    """Put `new` in place of a span. The span's comments move to above the key's line."""
    comments = []
    at = start
    for scalar in section.scalars():
        if start <= scalar.start < end:
            comments += _COMMENT.findall(text, at, scalar.start)
            at = scalar.end
    comments += _COMMENT.findall(text, at, end)
    line = min(key.start - key.column, text.rfind("\n", 0, start) + 1)
    kept = "".join(" " * key.column + comment + _newline(text) for comment in comments)
    return text[:line] + kept + text[line:start] + new + text[end:]


def _add_lines(text: str, after: int, lines: Iterator[str]) -> str:
    at, newline = _line_end(text, after), _newline(text)
    before = text[:at] if text[at - 1] in "\r\n" else text[:at] + newline
    return before + "".join(line + newline for line in lines) + text[at:]


def _line_end(text: str, at: int) -> int:
    return next(_LINE_END.finditer(text, at)).end()


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _block(values: dict[str, object], column: int) -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield f"{' ' * column}{_flow(key)}:"
            yield from _block(value, column + 2)
        else:
            yield f"{' ' * column}{_flow(key)}: {_flow(value)}"


def _flow(value: object) -> str:
    """One line of YAML that is valid inside braces too."""
    listed = yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**31
    )
    return listed.strip()[1:-1]


def _parse(text: str) -> _Node:
    """The document's tree. PyYAML's own forgets where an alias stood."""
    stack = [_Node(0, 0, 0)]
    anchors: dict[str | None, _Node] = {}
    for event in yaml.parse(plain_spacing(text), yaml.SafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
            assert event.end_mark
            # A block's own end lies beyond the comments that follow it.
            node.end = event.end_mark.index if node.flow else node.items[-1].end
            if isinstance(event, yaml.MappingEndEvent):
                pairs = zip(node.items[::2], node.items[1::2], strict=True)
                node.entries = {str(key.plain()): (key, value) for key, value in pairs}
        elif isinstance(event, yaml.NodeEvent):
            assert event.start_mark and event.end_mark
            node = _Node(event.start_mark.index, event.end_mark.index, event.start_mark.column)
            stack[-1].items.append(node)
            if isinstance(event, yaml.AliasEvent):
                node.alias_of = anchors[event.anchor]
                continue
            anchors[event.anchor] = node
            if isinstance(event, yaml.ScalarEvent):
                node.scalar = event.value
            elif isinstance(event, yaml.CollectionStartEvent):
                node.flow = bool(event.flow_style)
                stack.append(node)
    return stack[0].items[0]
