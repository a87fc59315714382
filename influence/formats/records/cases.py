"""A table of cases, with a row for each case and a column for each node.

It may have millions of rows, so a column is kept as codes, and each distinct text in it is read only once.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import frozen

from influence.formats.files import decode, read_bytes
from influence.formats.records.cell_codes import CellCodes, CodedRows
from influence.formats.records.data_frames import FRAME, cell_text, with_index_as_columns
from influence.formats.spreadsheets.csv_file import unguarded
from influence.formats.spreadsheets.csv_separator import csv_header
from influence.formats.spreadsheets.headers import HeaderSearch, HeadingRemedies
from influence.formats.spreadsheets.numbers import NumberReader, StateFinder
from influence.formats.spreadsheets.rows import MOST_FAULTS, Row, folded
from influence.formats.spreadsheets.sheets import CSV_SUFFIXES, Sheet, read_sheet
from influence.model.errors import Fault, Faults, InfluenceError, located, unknown
from influence.model.formula.numerals import read_number
from influence.model.formula.state_arrays import TRUTHS, is_yes_no

if TYPE_CHECKING:
    from pandas import DataFrame

MISSING = -1  # in place of the position of a state
# How R, pandas, Excel, SAS, pyAgrum, Netica and HUGIN write a missing value. A state of that name comes first.
MISSING_MARKS = ("", "na", "n/a", "nan", "<na>", "#n/a", ".", "?", "*")
HEAD_CHARACTERS = 2**20  # within which the headings are looked for

_TRUTHS = {"1": 1, "0": 0, **TRUTHS}


class CodedColumn(NamedTuple):
    """Each case's cell, as a position among `texts`."""

    codes: np.ndarray
    texts: Sequence[str]


@frozen(eq=False)
class CaseTable:
    """The `columns` under the headings of `sheet`, which has no rows of its own, and the line of each case."""

    sheet: Sheet
    columns: Sequence[CodedColumn]
    lines: np.ndarray

    def states(self, column: int, states: Sequence[str]) -> np.ndarray:
        """Return the position of each case's state, or MISSING."""
        finder = StateFinder(states)
        by_truth = {TRUTHS[state.casefold()]: at for at, state in enumerate(states)} if is_yes_no(tuple(states)) else {}

        def position(text: str) -> int:
            found = finder.find(text, self._is_typed(text))
            if found is None and folded(text) in _TRUTHS:
                found = by_truth.get(_TRUTHS[folded(text)])
            if found is None and folded(text) not in MISSING_MARKS:
                cause = unknown("state", text[:80], states)
                fault = Fault(cause, node=self.sheet.header[column])
                raise InfluenceError(fault, remedies=["leave the cell empty if it is not known"])
            return MISSING if found is None else found

        return self._read(column, position, np.min_scalar_type(-len(states) - 1))

    def numbers(self, column: int, whole: bool = False) -> np.ndarray:
        """Return each case's number, or NaN. With `whole`, they are counts, which cannot be missing or negative."""
        rows = {text: Row(0, [text, ""], (0,) if self._is_typed(text) else ()) for text in self._texts(column).values()}
        alone = Sheet(self.sheet.path, [self.sheet.header[column], ""], list(rows.values()), 0, self.sheet.separator)
        reader = NumberReader(alone, [0], whole)

        def number(text: str) -> float:
            if not whole and folded(text) in MISSING_MARKS:
                return np.nan
            found = reader.read(rows[text], 0)
            if whole and found < 0:
                raise InfluenceError(f"a number of cases cannot be {text}; correct it")
            return found

        return self._read(column, number, np.dtype(float))

    def _is_typed(self, text: str) -> bool:
        return not self.sheet.separator and read_number(text) is not None

    def _texts(self, column: int) -> dict[int, str]:
        """Return the texts that occur in a column, by their codes."""
        codes, texts = self.columns[column]
        return {code: unguarded(texts[code].strip()) for code in np.flatnonzero(np.bincount(codes)).tolist()}

    def _read(self, column: int, read: Callable[[str], float], dtype: np.dtype) -> np.ndarray:
        """Return what `read` makes of each cell. A faulty text is named with the first line that has it."""
        codes, texts = self.columns[column]
        values = np.zeros(len(texts), dtype)
        faults = Faults(str(self.sheet.path))
        for code, text in self._texts(column).items():
            try:
                values[code] = read(text)
            except InfluenceError as error:
                faults.note(error, int(self.lines[np.argmax(codes == code)]))
                if len(faults.found) >= MOST_FAULTS:
                    break
        faults.raise_any()
        return values.take(codes)


def read_cases(
    source: "Path | DataFrame", wanted: Collection[str], names: Collection[str], remedies: HeadingRemedies
) -> CaseTable:
    """Return the cases under the first row that has all the `wanted` headings, and at least one of `names`."""
    known = set(map(folded, names))
    search = HeaderSearch(wanted, lambda cells: not known.isdisjoint(map(folded, cells)))
    if not isinstance(source, Path):
        with located(str(FRAME)):
            return _frame_cases(source, search, remedies)
    if source.suffix.lower() in CSV_SUFFIXES:
        with located(str(source)):
            return _csv_cases(source, search, remedies)
    sheet = read_sheet(source, wanted, search.is_header, remedies, title="cases")
    headings = Sheet(sheet.path, sheet.header, [], sheet.line, sheet.separator)
    codes = CellCodes(headings)
    return _case_table(headings, [codes.of_rows(sheet.rows)], codes.texts)


def _frame_cases(frame: "DataFrame", search: HeaderSearch, remedies: HeadingRemedies) -> CaseTable:
    frame = with_index_as_columns(frame)
    header = [str(name).strip() for name in frame.columns]
    if search.find(iter([Row(0, header)])) is None:
        raise search.failure(remedies)
    columns = []
    for _, column in frame.items():
        codes, values = column.factorize()  # a missing value has the code -1
        columns.append(CodedColumn(codes + 1, ["", *map(cell_text, values)]))
    return CaseTable(Sheet(FRAME, header, [], 0, ""), columns, np.arange(1, len(frame) + 1))


def _csv_cases(path: Path, search: HeaderSearch, remedies: HeadingRemedies) -> CaseTable:
    text = decode(read_bytes(path))
    found = csv_header(text[:HEAD_CHARACTERS], search)
    if found is None:
        raise search.failure(remedies)

    separator, header = found
    sheet = Sheet(path, header.cells, [], header.line, separator)
    codes = CellCodes(sheet)
    return _case_table(sheet, [codes.of_rows([]), *codes.of_csv(text)], codes.texts)


def _case_table(sheet: Sheet, blocks: Sequence[CodedRows], texts: Sequence[str]) -> CaseTable:
    """Return the table of these rows, without those that are empty."""
    codes, lines = (np.concatenate(parts, axis=-1) for parts in zip(*blocks))
    is_filled = codes.any(0)
    if not is_filled.all():
        codes, lines = codes.compress(is_filled, axis=1), lines[is_filled]
    return CaseTable(sheet, [CodedColumn(column, texts) for column in codes], lines)
