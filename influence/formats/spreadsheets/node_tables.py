"""Tables that a model takes from a spreadsheet: a labelled column per parent, and rows in any order."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from attrs import evolve

from influence.formats.files import file_size
from influence.formats.native.definitions import PeriodFile, TableFile, cell_array, lookup_value
from influence.formats.native.labelled_tables import TableFiller
from influence.formats.spreadsheets.numbers import NumberReader, StateFinder
from influence.formats.spreadsheets.rows import MOST_FAULTS, Row, folded
from influence.formats.spreadsheets.sheets import Sheet, read_sheet
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import Fault, Faults, InfluenceError, listed, located, unknown
from influence.model.formula.parsing import Cell, Formula, parse_cell
from influence.model.formula.syntax import FORBIDDEN
from influence.model.specification.declarations import Utility
from influence.model.specification.definitions import Definition, FullTable, Value


def with_tables(model: Model, faults: Faults, limits: Limits) -> Model:
    """Return the model with a table in place of each file that it names."""
    tables = _SheetFiller(model, faults, limits)
    model = tables.filled()
    return evolve(model, companions=tuple(tables.files))


class _SheetFiller(TableFiller):
    """Fills in the tables that a model names by their files, and records those files."""

    def __init__(self, model: Model, faults: Faults, limits: Limits) -> None:
        super().__init__(model, faults, limits)
        self.folder = Path(model.source or "model").parent
        self.files: dict[str, None] = {}

    def table(self, name: str, definition: Definition) -> FullTable | Value | None:
        if isinstance(definition, PeriodFile):
            return self._read_by_period(name, definition)
        return self._read(name, definition) if isinstance(definition, TableFile) else None

    def _read(self, name: str, table: TableFile) -> FullTable:
        """Return a node's table. It is long, with one value in each row, or wide, with a column for each state."""
        path = self._path(table.name)
        own_states = None if isinstance(self.declared[name], Utility) else self.states(name)
        for parent in table.parents:
            self.states(parent)  # a fault in the model is reported before any in the file
        sheet, parents, is_long = self._find(path, name, table.parents, own_states)
        with located(str(path), sheet.line):
            keys = {parent: self.states(parent) for parent in parents}
            if is_long and own_states:
                keys[name] = own_states
            columns = _value_columns(sheet, name, list(keys), None if is_long else own_states)
            read_cell = partial(self._cell, NumberReader(sheet, columns))
            cells = _cells(sheet, keys, columns, read_cell)
        return FullTable(parents=parents, cells=cells[..., 0] if is_long else cells, line=table.line)

    def _read_by_period(self, name: str, table: PeriodFile) -> Value:
        """Return the formula that looks a value up, as in a life table. A last key such as `100+` has no end."""
        path = self._path(table.name)
        sheet = read_sheet(path, [table.key, table.column], title=name)
        key_at, value_at = sheet.required_column(table.key), sheet.required_column(table.column)
        numbers = NumberReader(sheet, [value_at])
        rows: dict[float, Cell] = {}
        bands = []
        for row in sheet.rows:
            with located(str(path), row.line):
                start, end = _band(row.cells[key_at], table.key)
                if start in rows:
                    raise InfluenceError(f"{table.key} {start:g} has a row already; keep one")
                rows[start] = self._cell(numbers, row, value_at)
                bands.append((start, end, row.line))
        if not rows:
            raise InfluenceError(Fault("there are no rows under the headings; add some", str(path), sheet.line))
        bands.sort()
        for (start, end, line), (following, _, _) in pairwise(bands):
            if end not in (None, following, following + 1):  # as in 60-64, 65-69 and in 60-65, 65-70
                cause = f"the band from {start:g} does not end where the next starts, at {following:g}; correct one"
                raise InfluenceError(Fault(cause, str(path), line))
        last, end, _ = bands[-1]
        if end and len(bands) > 1 and bands[-2][1] == last + 1:  # the bands stop short of their upper ends
            end -= 1
        end = last + 1 if end is None else end
        return lookup_value(table.place, dict(sorted(rows.items())), None if end == math.inf else end, table.line)

    def _path(self, file_name: str) -> Path:
        """Return and record the path of a table's file, which must lie in or below the model's folder."""
        path = self.folder / file_name
        if "\0" in file_name or not path.resolve().is_relative_to(self.folder.resolve()):
            raise InfluenceError(f"{file_name} is not in or below the model's folder; move it there")
        if not path.is_file():
            raise InfluenceError(f"there is no file {path}; check its name, which starts from the model's folder")
        self.limits.require(f"reading {file_name}", memory=costs.BYTES_PER_SHEET_BYTE * file_size(path))
        self.files[str(path)] = None
        return path

    def _find(
        self, path: Path, name: str, parents: tuple[str, ...], own: tuple[str, ...] | None
    ) -> tuple[Sheet, tuple[str, ...], bool]:
        """Return the sheet, the parents (from its headings, if the model names none), and whether it is long."""
        others = [each for each, node in self.declared.items() if each != name and not isinstance(node, Utility)]
        others += [f"{prefix}.{each}" for each in self.resolver.repeated for prefix in ("previous", "last")]
        by_heading = {folded(each): each for each in others}
        states = set(map(folded, own or ()))
        names = {folded(each) for each in [name, "value", *states, *(parents or others)]}

        def is_header(cells: list[str]) -> bool:
            """Return whether the cells are headings. A title stands alone in its row, even a node's name."""
            known = [folded(cell) in names for cell in cells if cell]
            return any(known) and (len(known) > 1 or folded(cells[-1]) == "value")

        sheet = read_sheet(path, parents, is_header, title=name)
        headings = [cell for cell in sheet.header if folded(cell) not in states]
        found = (cell if cell in others else by_heading.get(folded(cell)) for cell in headings if cell != name)
        parents = parents or tuple(dict.fromkeys(filter(None, found)))
        has_own_column = any(folded(each) == folded(name) for each in headings if each not in parents)
        return sheet, parents, own is None or has_own_column

    def _cell(self, numbers: NumberReader, row: Row, column: int) -> Cell:
        """Return the number in a cell, or else a formula over the parameters."""
        try:
            return numbers.read(row, column)
        except InfluenceError:
            text = row.cells[column]
            with suppress(InfluenceError):
                cell = parse_cell(FORBIDDEN if folded(text) == FORBIDDEN else text)
                if isinstance(cell, Formula) and cell.names and {*cell.names} <= {FORBIDDEN, *self.model.parameters}:
                    return cell
            raise


def _band(text: str, key: str) -> tuple[float, float | None]:
    """Return where a row such as `40`, `40-44` or `85+` starts, and where the next must start, if that is stated."""
    plain = re.sub(r" ?years?\b", "", folded(text))
    if below := re.fullmatch(r"(?:<|under) ?(\d+)", plain):
        return 0.0, float(below[1])
    match = re.fullmatch(r"(\d+)(?:[.,]0+)? ?(?:(\+|(?:and|or) (?:over|older))|(?:[-\u2013]|to) ?(\d+))?", plain)
    if not match:
        raise InfluenceError(f"'{text}' is no {key}; write a whole number such as 40, or a band such as 40-44 or 85+")
    start, is_open, last = match.groups()
    return float(start), math.inf if is_open else float(last) + 1 if last else None


def _value_columns(sheet: Sheet, name: str, keys: list[str], states: tuple[str, ...] | None) -> list[int]:
    """Return the column of each state or, with no states, the one of values. Remarks are passed over."""
    taken = {sheet.column(key) for key in keys}
    if len(taken) < len(keys):
        raise InfluenceError(f"each of {listed(keys)} needs a column of its own; add the one that is missing")
    free = [at for at, heading in enumerate(sheet.header) if at not in taken and heading]
    if states is None:
        named = [at for at in free if folded(sheet.header[at]) in ("value", "utility", "probability")]
        named = named or [at for at in free if folded(sheet.header[at]) == folded(name)]
        chosen = named or free
        if len(chosen) != 1:
            which = f": {listed(sheet.header[at] for at in chosen)}" if chosen else ""
            raise InfluenceError(
                f"beside the labels there must be one column of numbers, but there are {len(chosen)}{which}; "
                "head the right one 'value'"
            )
        return chosen
    find = StateFinder(states).find
    columns: dict[int, int] = {}
    for at in free:
        state = find(sheet.header[at])
        if state is None:
            continue
        if state in columns:
            raise InfluenceError(f"two columns are headed '{states[state]}'; keep one")
        columns[state] = at
    if missing := [state for at, state in enumerate(states) if at not in columns]:
        raise InfluenceError(
            f"no column is headed {listed(map(repr, missing))}; the headings are {listed(sheet.header)}"
        )
    return [columns[at] for at in range(len(states))]


def _cells(
    sheet: Sheet, keys: Mapping[str, tuple[str, ...]], columns: list[int], cell: Callable[[Row, int], Cell]
) -> np.ndarray:
    """Return the cells with an axis for each of `keys`, then one for `columns`. Each combination needs one row."""
    faults = Faults(str(sheet.path))
    labels = [(name, states, sheet.required_column(name), StateFinder(states).find) for name, states in keys.items()]
    shape = [len(states) for states in keys.values()]
    found: dict[int, tuple[int, list[Cell]]] = {}

    def described(place: int) -> str:
        """Return the words for the row at a flat position."""
        parts = []
        for name, states in reversed(list(keys.items())):
            place, at = divmod(place, len(states))
            parts.append(f"{name} = {states[at]}")
        return f"for {', '.join(reversed(parts))}" if parts else "of numbers"

    for row in sheet.rows:
        try:
            place = 0
            for name, states, column, find in labels:
                at = find(row.cells[column], column in row.typed)
                if at is None:
                    raise InfluenceError(unknown(f"state of {name},", row.cells[column], states))
                place = place * len(states) + at
            if place in found:
                raise InfluenceError(f"the row {described(place)} is on line {found[place][0]} too; keep one")
            found[place] = row.line, [cell(row, column) for column in columns]
        except InfluenceError as error:
            faults.add(error.faults[0].text, row.line, remedies=error.faults[0].remedies)
            if len(faults.found) == MOST_FAULTS:
                break
    faults.raise_any()
    missing = math.prod(shape) - len(found)
    if missing > 0:
        place = next(at for at in range(len(found) + 1) if at not in found)
        more = f", and {missing - 1:,} more" if missing > 1 else ""
        raise InfluenceError(Fault(f"the row {described(place)} is missing{more}; give each combination a row"))
    cells = [each for place in range(len(found)) for each in found[place][1]]
    return cell_array(cells).reshape(*shape, len(columns))
