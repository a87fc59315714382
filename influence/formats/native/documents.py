"""YAML and JSON as plain lists, mappings and text. No scalar is retyped, and YAML keys keep their lines."""

import json
from collections.abc import Iterable

import yaml

from influence.formats.files import decode
from influence.model.budget.limits import MAX_NESTING, MAX_YAML_BYTES
from influence.model.budget.units import show_bytes
from influence.model.errors import Fault, Faults, InfluenceError, LimitError
from influence.model.formula.slips import require_whole_items

STANDARD_TAGS = "tag:yaml.org,2002:"  # what !!str and its like stand for

Placed = tuple[object, int]  # a value, and the line on which it starts


class LinedMapping(dict[str, object]):
    """A mapping that knows the line of each key."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}


class LinedList(list[object]):
    """A list that knows the line of each item."""

    def __init__(self, items: list[Placed]) -> None:
        super().__init__(item for item, _ in items)
        self.lines = [line for _, line in items]


class TypedList(list[str]):
    """A list of states that knows how its commas were typed, since 1,000 is two items to YAML."""

    typed: str


def _typed(events: list[yaml.ScalarEvent]) -> str:
    """Return the scalars of a list with the commas as they were typed. A quoted one cannot be part of a number."""
    pieces = []
    for before, event in zip([None, *events], events):
        if before and before.end_mark and event.start_mark:
            if before.end_mark.line != event.start_mark.line:
                pieces.append("\n")
            else:
                pieces.append("," if event.start_mark.index == before.end_mark.index + 1 else ", ")
        pieces.append("x" if event.style else event.value)
    return "".join(pieces)


def _flow_list(scalars: list[yaml.ScalarEvent], key: object, faults: Faults) -> list[str]:
    """Return a [...] of scalars. A node may have any number of states, so their commas are kept to be judged."""
    values = [scalar.value for scalar in scalars]
    if key in ("states", "options"):
        states = TypedList(values)
        states.typed = _typed(scalars)
        return states
    if any(len(value) == 3 and value.startswith("0") and value.isdigit() for value in values):
        with faults.gather(_line(scalars[0])):
            require_whole_items(_typed(scalars), is_open=False)
    return values


def line_of(mapping: object, key: object) -> int | None:
    """Return the line of a key, if the mapping was read from YAML."""
    if isinstance(mapping, LinedMapping) and isinstance(key, str):
        return mapping.lines.get(key)
    return None


def item_lines(nested: object, depth: int) -> list[int]:
    """Return the line of each item at this depth of nested lists, as far as they were read from YAML."""
    if not isinstance(nested, LinedList) or depth < 1:
        return []
    return nested.lines if depth == 1 else [line for item in nested for line in item_lines(item, depth - 1)]


def parse_yaml(data: bytes, faults: Faults) -> object:
    """Return the one document in a YAML file. Faults that leave the rest readable are added to `faults`."""
    try:
        return _DocumentBuilder(len(data), faults).build(yaml.parse(data, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        if "nesting depth" in str(error.problem):  # newer parsers have a limit of their own, and look ahead
            raise too_deep(line) from None
        message = f"this is not valid YAML ({error.problem}); {_syntax_remedy(data, line)}"
        raise InfluenceError(Fault(message, line=line)) from None
    except yaml.reader.ReaderError as error:
        message = "the file is not UTF-8 text, or holds control characters; save it as plain UTF-8"
        raise InfluenceError(Fault(message, line=data.count(b"\n", 0, error.position) + 1)) from None


def _syntax_remedy(data: bytes, line: int) -> str:
    """Return the likeliest cure for a fault of syntax on this line."""
    lines = data.splitlines()
    if b"\t" in b"".join(lines[line - 1 : line]):
        return "indent with spaces, not tabs"
    if "\xa0".encode() in b"".join(lines[:line]):
        return "replace the no-break spaces here or above, which come with pasted text, by plain ones"
    return "check the indentation and brackets, and put text that has : , # or a leading quote in double quotes"


class _DocumentBuilder:
    """Builds a document from the parser's events.

    yaml.compose would do so by recursion in C, which crashes on deep nesting before any limit can be checked.
    """

    def __init__(self, size: int, faults: Faults) -> None:
        self.size = size  # of the file, with the aliases so far written out
        self.faults = faults
        self.items: list[Placed] = []  # of the innermost open collection
        self.scalars: list[yaml.ScalarEvent] = []  # since the last bracket
        # For each open collection: the items around it, its first event, and the size at its start.
        self.open: list[tuple[list[Placed], yaml.CollectionStartEvent, int]] = []
        self.anchors: dict[str, tuple[object, int]] = {}  # each one's value, and its length with aliases written out

    def build(self, events: Iterable[yaml.Event]) -> object:
        """Return the document, or None if the file is empty."""
        for event in events:
            if isinstance(event, yaml.ScalarEvent):
                if event.tag:
                    self._check_tag(event.tag, event)
                if event.anchor:
                    self.anchors[event.anchor] = event.value, _length(event, event)
                self.scalars.append(event)
                self.items.append((event.value, _line(event)))
            elif isinstance(event, yaml.CollectionStartEvent):
                self._start_collection(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._end_collection(event)
            elif isinstance(event, yaml.AliasEvent):
                self._add_alias(event)
        documents = [(value, line) for value, line in self.items if value != ""]
        if len(documents) > 1:
            raise InfluenceError(Fault("a second document starts here; remove the --- line", line=documents[1][1]))
        return documents[0][0] if documents else None

    def _check_tag(self, tag: str, event: yaml.Event) -> None:
        if not tag.startswith(STANDARD_TAGS):
            message = f"YAML would drop {tag}, which it takes for a tag; write 'not' for !, or put the text in quotes"
            self.faults.add(message, _line(event))

    def _start_collection(self, start: yaml.CollectionStartEvent) -> None:
        if start.tag:
            self._check_tag(start.tag, start)
        self.open.append((self.items, start, self.size))
        self.items = []
        self.scalars = []
        if len(self.open) > MAX_NESTING:
            raise too_deep(_line(start))

    def _end_collection(self, end: yaml.CollectionEndEvent) -> None:
        inner = self.items
        self.items, start, size_before = self.open.pop()
        value: object
        if isinstance(end, yaml.MappingEndEvent):
            value = _mapping(inner, self.faults)
        elif start.flow_style and len(self.scalars) == len(inner):
            key = self.items[-1][0] if self.items else None
            value = _flow_list(self.scalars, key, self.faults)
        else:
            value = LinedList(inner)
        self.scalars = []
        if start.anchor:
            self.anchors[start.anchor] = value, _length(start, end) + self.size - size_before
        self.items.append((value, _line(start)))

    def _add_alias(self, alias: yaml.AliasEvent) -> None:
        line = _line(alias)
        if alias.anchor not in self.anchors:
            raise InfluenceError(Fault(f"*{alias.anchor} refers to no finished &{alias.anchor} above it", line=line))
        value, length = self.anchors[alias.anchor]
        self.size += length
        if self.size > MAX_YAML_BYTES:
            limit = show_bytes(MAX_YAML_BYTES)
            message = f"aliases multiply the file past the limit of {limit}; use fewer, or 'periods'"
            raise LimitError(Fault(message, line=line))
        self.items.append((value, line))


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _length(first: yaml.Event, last: yaml.Event) -> int:
    """Return the number of characters from the start of one event to the end of another."""
    assert first.start_mark and last.end_mark
    return last.end_mark.index - first.start_mark.index


def _mapping(items: list[Placed], faults: Faults) -> LinedMapping:
    """Return the mapping whose keys and values alternate in `items`."""
    mapping = LinedMapping()
    before: object = ""
    for (key, line), (value, _) in zip(items[::2], items[1::2]):
        if not isinstance(key, str):
            faults.add("a key must be a single name; write one entry for each", line)
        elif value == "" and key.rstrip("%").isdigit() and isinstance(before, str) and before[-1:].isdigit():
            faults.add(f"the comma in {before},{key} ends the value; write decimals with a point (0.5)", line)
        elif key == "<<":
            faults.add("merging with << is not read; write the keys out, or share one value with *name", line)
        elif key in mapping:
            faults.add(f"'{key}' is given twice, first on line {mapping.lines[key]}; remove or rename one", line)
        else:
            mapping[key], mapping.lines[key] = value, line
        before = value
    return mapping


def parse_json(data: bytes, faults: Faults) -> object:
    """Return the document in a JSON file, with its numbers as text. Repeated keys are added to `faults`."""

    def mapping(pairs: list[tuple[str, object]]) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, value in pairs:
            if key in found:
                faults.add(f"'{key}' is given twice; remove or rename one")
            found.setdefault(key, value)
        return found

    text = decode(data) or "null"
    try:
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        raise InfluenceError(
            Fault(f"this is not valid JSON ({error.msg}); correct it there", line=error.lineno)
        ) from None
    except RecursionError:
        raise too_deep(None) from None


def too_deep(line: int | None) -> LimitError:
    """Return the refusal of a document that is nested past the limit."""
    return LimitError(Fault(f"nesting is past the limit of {MAX_NESTING} levels; flatten it", line=line))
