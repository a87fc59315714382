"""pandas Series and DataFrames as tables, aligned by label. pandas itself is never imported."""

import math
import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from influence.formats.native.definitions import TableFrame, read_cells
from influence.formats.native.labelled_tables import TableFiller
from influence.model.budget import costs
from influence.model.errors import InfluenceError, listed, unknown
from influence.model.formula.state_arrays import counterparts
from influence.model.nodes import CHANCE, Node
from influence.model.specification.declarations import Utility
from influence.model.specification.definitions import Definition, FullTable

if TYPE_CHECKING:
    from pandas import Index

BY_POSITION = "or pass .to_numpy() to read it by position"


class LabelLevel(NamedTuple):
    """One level of a frame's index or columns. `axis` is 0 for the rows and 1 for the columns."""

    name: str | None
    labels: "Index"
    axis: int


class FrameFiller(TableFiller):
    """Fills in the tables that a model holds as Series or DataFrames."""

    def table(self, name: str, definition: Definition) -> FullTable | None:
        if not isinstance(definition, TableFrame):
            return None
        frame = definition.frame
        levels = [
            LabelLevel(_level_name(index.names[level]), index.get_level_values(level), axis)
            for axis, index in enumerate(frame.axes)
            for level in range(index.nlevels)
        ]
        parents = definition.parents or tuple(level.name for level in levels if level.name and level.name != name)
        if not definition.parents and len(levels) == 1 and not set(parents) <= set(self.declared):
            parents = ()  # a Series that is named after its column in the data
        axes = list(parents) if isinstance(self.declared[name], Utility) else [*parents, name]
        levels = self._in_order(levels, axes)
        states = [self.states(axis) for axis in axes]
        shape = tuple(map(len, states))
        self.limits.require("the table", memory=costs.BYTES_PER_READ_CELL * math.prod(shape))
        places = np.zeros(frame.shape, dtype=int)
        for level, axis, own in zip(levels, axes, states):
            positions = _positions(level.labels, Node(name=axis, kind=CHANCE, states=own))
            along_level = [-1 if at == level.axis else 1 for at in range(frame.ndim)]
            places = places * len(own) + positions.reshape(along_level)
        given = ~frame.isna().to_numpy()
        _require_each_cell_once(places[given], axes, states)
        values = frame.to_numpy()[given]
        cells = read_cells(values[np.argsort(places[given])])
        return FullTable(parents=parents, cells=cells.reshape(shape), line=definition.line)

    def _in_order(self, levels: list[LabelLevel], axes: list[str]) -> list[LabelLevel]:
        """Return the level for each axis of the table: the one of its name, or else the next that has none."""
        if len(levels) != len(axes):
            raise InfluenceError(
                f"its table has {len(levels)} levels of labels, but needs one for each of: {listed(axes) or 'none'}; "
                f"check 'parents', use set_index or pivot, {BY_POSITION}"
            )
        named: dict[str | None, LabelLevel] = {level.name: level for level in levels if level.name in axes}
        others = [level for level in levels if named.get(level.name) is not level]
        for level in others:
            # The last level left can stand for only one axis, so its name matters only if it is another node's.
            if level.name and (len(others) > 1 or level.name in self.declared):
                raise InfluenceError(
                    f"a level of its table is named '{level.name}', but the table is over {listed(axes)}; "
                    "name each level after its node with rename_axis"
                )
        return [named.pop(axis) if axis in named else others.pop(0) for axis in axes]


def _level_name(name: object) -> str | None:
    """Return a level's name, or None if it has none or one that crosstab made up, such as row_0."""
    return None if name is None or re.fullmatch(r"(row|col)_\d+", str(name)) else str(name)


def _positions(labels: "Index", node: Node) -> np.ndarray:
    """Return the position of the state that each label names."""
    is_unlabelled = type(labels).__name__ == "RangeIndex" and labels.name is None
    if is_unlabelled and node.numbers is None and labels.tolist() == list(range(len(node.states))):
        return np.arange(len(labels))
    distinct = list(dict.fromkeys(labels.tolist()))
    alike = counterparts(tuple(map(str, distinct)), node.states).tolist()
    found = {}
    for label, fallback in zip(distinct, alike):
        position = node.find(label)
        found[label] = fallback if position is None else position
        if found[label] < 0:
            cause = unknown(f"state of {node.name},", label, node.states).removesuffix("?")
            raise InfluenceError(f"{cause}; label the table with the states, {BY_POSITION}")
    return np.array([found[label] for label in labels.tolist()], dtype=int)


def _require_each_cell_once(places: np.ndarray, axes: list[str], states: list[tuple[str, ...]]) -> None:
    """Refuse a table in which a cell is missing or repeated. `places` are the flat positions of those given."""
    shape = tuple(map(len, states))
    counts = np.bincount(places, minlength=math.prod(shape))
    if (wrong := counts != 1).any():
        first = wrong.argmax()
        place = np.unravel_index(first, shape)
        where = ", ".join(f"{axis} = {own[at]}" for axis, own, at in zip(axes, states, place))
        if counts[first]:
            raise InfluenceError(f"its table has {counts[first]} cells for {where}; keep one")
        raise InfluenceError(f"its table has no number for {where}; add it, as with reindex and fillna")
