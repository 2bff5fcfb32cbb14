"""The YAML of a config file or of `--settings`, read as people mean it, within limits."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from scgrid.core.errors import InputError

MOST_BYTES = 256 * 1024
MOST_DEPTH = 20
MOST_VALUES = 100_000
"""With every alias written out."""

_TAG = "tag:yaml.org,2002:"
# YAML 1.1 would make False of the label `no`, text of `1e-3`, 8 of the plate `010` and a date of `2021-03-01`.
_PLAIN_VALUES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d{0,30}|[1-9]\d{0,2}(_\d{3}){1,9})",
    "float": r"[-+]?((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+)",
    "merge": r"<<",
}


class _WrittenFloat(float):
    """Where text is expected, the cluster `1.10` must not become `1.1`, nor the well `1E3` a thousand."""

    written: str

    def __str__(self) -> str:
        return self.written


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [(_TAG + kind, re.compile(rf"({pattern})\Z", re.ASCII)) for kind, pattern in _PLAIN_VALUES.items()]
    }

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._depth = 0
        self._extents: dict[int, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Measures each node as it is read, so that aliases are never written out to find their size."""
        event = self.peek_event()
        self._depth += 1
        _require(self._depth <= MOST_DEPTH, f"it is nested more than {MOST_DEPTH} deep", event)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            _require(id(node) in self._extents, f"the alias *{event.anchor} is inside its own anchor", event)
        else:
            extents = [self._extents[id(child)] for child in _children(node)]
            self._extents[id(node)] = 1 + sum(e[0] for e in extents), 1 + max((e[1] for e in extents), default=0)
        values, height = self._extents[id(node)]
        _require(values <= MOST_VALUES, f"it has more than {MOST_VALUES:,} values, counting aliases", event)
        _require(self._depth + height <= MOST_DEPTH, f"it is nested more than {MOST_DEPTH} deep", event)
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, seen = super().compose_mapping_node(anchor), set()
        for at, (key, value) in enumerate(node.value):
            _require(isinstance(key, yaml.ScalarNode), "a key must be a name", key)
            if key.tag != _TAG + "merge":
                _require(key.value not in seen, f"the key {key.value!r} is repeated", key)
                seen.add(key.value)
                if key.tag != _TAG + "str":
                    node.value[at] = name = yaml.ScalarNode(_TAG + "str", key.value, key.start_mark), value
                    self._extents[id(name[0])] = 1, 1
        return node

    def construct_float(self, node: Any) -> float:
        number = _WrittenFloat(node.value)
        number.written = node.value
        return number


_Loader.add_constructor(_TAG + "float", _Loader.construct_float)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 1024} KB, the limit for a config.")
    values = _parsed(content, str(path))
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold a mapping with `datasets` and `experiments`.")
    return values


def parse_settings(settings: str | dict[str, Any] | None) -> dict[str, Any]:
    """A mapping as it is, or from YAML text, which includes JSON."""
    values = _parsed(settings.encode(errors="replace"), "--settings") if isinstance(settings, str) else settings or {}
    if not isinstance(values, Mapping):
        raise InputError(f"Write the settings as '{{name: value, ...}}', not as {settings!r:.80}.")
    return dict(values)


def _parsed(content: bytes, source: str) -> Any:
    try:
        return yaml.load(content, _Loader)
    except InputError as error:
        raise InputError(f"Cannot use {source}: {error}") from None
    except (yaml.YAMLError, ValueError, KeyError) as error:  # the latter two from tags such as !!int
        raise InputError(f"{source} is not valid YAML: {error}".replace('in "<byte string>", ', "in ")) from None


def _children(node: Any) -> list[Any]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _require(condition: bool, problem: str, place: Any) -> None:
    if not condition:
        raise InputError(f"{problem} (line {place.start_mark.line + 1}).")
