"""Results of lots, a row each: from a spreadsheet, or from pairs of drawn and found."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.formats.spreadsheets.numbers import NumberReader
from influence.formats.spreadsheets.rows import MOST_FAULTS, Row, folded
from influence.formats.spreadsheets.sheets import Sheet, read_sheet
from influence.formats.spreadsheets.total_rows import Counts, without_totals
from influence.model.errors import Fault, Faults, InfluenceError, listed, located
from influence.model.formula.numerals import read_number
from influence.model.remedies import Remedy, Use

_NO_COUNT = ("", "-", "--", "–", "—", "n/a", "na", "#n/a")
_UNITS = r"(qty|quantity|units|pieces|pcs|parts|no|number|#)\.?( of)?"
_TESTED = r"(inspected|tested|sampled|checked)"
_FAILED = (
    r"(defects?|defectives?|non-?conforming|non-?conformities|rejects|rejected|failed|failures|positives?|bad|nok)"
)
# For each count: the keyword that names its column, the headings under which exports have it, and what it is.
_SAMPLE_COLUMN = (
    "drawn_column",
    re.compile(rf"n|samples?|sample ?(size|{_UNITS})|({_UNITS} )?{_TESTED}( {_UNITS})?"),
    "is the size of the sample",
)
_POSITIVES_COLUMN = (
    "found_column",
    re.compile(rf"({_UNITS} )?{_FAILED}( (found|count|in sample|{_UNITS}))?"),
    "counts the defective units in the sample",
)


class Records(NamedTuple):
    """The counts of some lots.

    `header` and `rows` hold all of the user's columns. `sheet` has a row for each lot, if they come from a file.
    `dates` are known once the lots have been put in order, unless an `order_fault` prevented that.
    """

    drawn: np.ndarray
    found: np.ndarray
    header: Sequence[str]
    rows: Sequence[Sequence[str | int]]
    lines: Sequence[int | None]
    source: str | None = None
    notes: tuple[str, ...] = ()
    sheet: Sheet | None = None
    dates: Sequence[datetime] | None = None
    order_fault: Fault | None = None

    @property
    def rates(self) -> np.ndarray:
        """The share of positives in each lot's sample."""
        return self.found / np.maximum(self.drawn, 1)

    def column(self, heading: str) -> int:
        """Return the position of a further column, or refuse a heading that the record lacks."""
        if self.sheet is None:
            raise InfluenceError(f"a column such as '{heading}' needs a file of lots, and these are bare counts")
        if (column := self.sheet.column(heading)) is None:
            text = f"no column is headed '{heading}'; the headings are {listed(self.header)}"
            raise InfluenceError(Fault(text, self.source))
        return column

    def heading(self, typed: str) -> str:
        """Return a further column's heading as the record spells it, or refuse one that it lacks."""
        return self.header[self.column(typed)]

    def header_with(self, names: Iterable[str]) -> list[str]:
        """Return the user's headings, and then further ones under names that she has not taken."""
        header = list(self.header)
        for name in names:
            while name in map(str.casefold, header):
                name = f"new_{name}"
            header.append(name)
        return header

    def taken(self, positions: Sequence[int]) -> "Records":
        """Return the lots at these positions."""
        return self._replace(
            drawn=self.drawn[list(positions)],
            found=self.found[list(positions)],
            rows=[self.rows[at] for at in positions],
            lines=[self.lines[at] for at in positions],
            sheet=self.sheet and evolve(self.sheet, rows=[self.sheet.rows[at] for at in positions]),
            dates=self.dates and [self.dates[at] for at in positions],
        )

    def numbers(self, heading: str, whole: bool = False) -> list[float | None]:
        """Return each lot's number in a further column; None where it is empty. With `whole`, they are counts."""
        column = self.column(heading)
        assert self.sheet is not None
        reader, faults = NumberReader(self.sheet, [column], whole), Faults(self.source)
        numbers: list[float | None] = []
        for row in self.sheet.rows:
            with faults.gather(row.line):
                numbers.append(reader.read(row, column) if row.cells[column] else None)
            if len(faults.found) >= MOST_FAULTS:
                break
        faults.raise_any()
        return numbers


def read_records(path: Path, drawn: str, found: str, counts_defects: bool = False) -> Records:
    """Return the lots in a file, without its totals. `drawn` and `found` are the headings of those columns."""
    sheet = read_sheet(path, [drawn, found], remedies=partial(_renamings, drawn, found))
    return records_in(sheet, drawn, found, counts_defects)


def _renamings(drawn: str, found: str, lacking: str, header: Sequence[str]) -> list[Remedy]:
    """Return how to name another column for a count whose heading is `lacking`, with any that may well hold it.

    None is taken unasked: an export's "Qty inspected" or "Qty rejected" is often the whole lot.
    """
    keyword, likely, meaning = _SAMPLE_COLUMN if lacking == drawn else _POSITIVES_COLUMN
    taken = {folded(drawn), folded(found)}
    headings = [
        each for each in header if folded(each) not in taken and likely.fullmatch(folded(each).replace("_", " "))
    ]
    return [Use(keyword, each, purpose=f"if that {meaning}") for each in headings] or [Use(keyword, "HEADING")]


def records_in(sheet: Sheet, drawn: str, found: str, counts_defects: bool = False) -> Records:
    """Return the lots in a sheet, without its totals and its rows that have no counts."""
    path = sheet.path
    columns = [sheet.required_column(name, _renamings(drawn, found, name, sheet.header)) for name in (drawn, found)]
    with located(str(path)):
        if columns[0] == columns[1]:
            remedy = Use("found_column", purpose="to name another column")
            raise InfluenceError(f"'{drawn}' cannot hold both counts", remedies=[remedy])
        rows = [row for row in sheet.rows if folded(row.cells[columns[0]]) != folded(drawn)]  # headings may repeat
        skipped = [row.line for row in rows if _lacks_counts(row, columns)]
        rows = [row for row in rows if not _lacks_counts(row, columns)]
        counts, errors = _read_counts(sheet, rows, columns, counts_defects)
        lots, totals = without_totals(rows, counts)
    faults = Faults(str(path))
    for row in lots:
        if row.line in errors and len(faults.found) < MOST_FAULTS:
            faults.note(errors[row.line], row.line)
    if not lots:
        faults.add("there are no lots under the headings; add a row for each, with its counts", sheet.line or None)
    faults.raise_any()
    table = np.array([counts[row.line] for row in lots])
    return Records(
        drawn=table[:, 0],
        found=table[:, 1],
        header=_distinct(sheet.header),
        rows=[_with_counts(row, columns, counts[row.line]) for row in lots],
        lines=[row.line for row in lots],
        source=str(path),
        notes=_notes(totals, skipped, hidden=[row.line for row in lots if row.hidden]),
        sheet=evolve(sheet, rows=lots),
    )


def _lacks_counts(row: Row, columns: list[int]) -> bool:
    """Return whether a row has no result, as for a lot that was not inspected. One count alone is a fault."""
    drawn, found = (folded(row.cells[column]) for column in columns)
    return found in _NO_COUNT and drawn in (*_NO_COUNT, "0")


def _read_counts(
    sheet: Sheet, rows: list[Row], columns: list[int], counts_defects: bool
) -> tuple[dict[int, Counts], dict[int, InfluenceError]]:
    """Return, by line, the counts of the readable rows and the errors of the others, which may yet prove totals."""
    drawn_column, found_column = columns
    drawn = NumberReader(sheet, [drawn_column], whole=True)
    found = NumberReader(sheet, [found_column], whole=True)
    counts, errors = {}, {}
    for row in rows:
        try:
            if drawn_column in row.merged or found_column in row.merged:
                raise InfluenceError("a count is merged with the row above; give each lot one row, with its own counts")
            result = drawn.read(row, drawn_column), found.read(row, found_column)
            counts[row.line] = checked_result(*result, counts_defects)
        except InfluenceError as error:
            errors[row.line] = InfluenceError(*error.faults)  # without its traceback, which is large
    return counts, errors


def _with_counts(row: Row, columns: list[int], counts: Counts) -> list[str | int]:
    """Return a row's cells, with its counts as numbers."""
    cells: list[str | int] = list(row.cells)
    cells[columns[0]], cells[columns[1]] = counts
    return cells


def _notes(totals: list[int], skipped: list[int], hidden: list[int]) -> tuple[str, ...]:
    """Return the notes on the lines of totals, of rows without counts and of hidden lots."""
    notes = []
    if len(totals) == 1:
        notes.append(f"Line {totals[0]} is a total, and is left out.")
    elif totals:
        notes.append(f"Lines {listed(totals)} are totals, and are left out.")
    if len(skipped) == 1:
        notes.append(f"1 row has no counts, and is skipped: line {skipped[0]}.")
    elif skipped:
        notes.append(f"{len(skipped):,} rows have no counts, and are skipped: lines {listed(skipped)}.")
    if hidden:
        notes.append(f"Hidden rows count as lots too: {listed(hidden)}. Delete a row to leave it out.")
    return tuple(notes)


def _distinct(header: list[str]) -> list[str]:
    """Return the header with a number after each heading that repeats, since JSON keeps one value for a name."""
    distinct: dict[str, None] = {}
    for position, heading in enumerate(header, 1):
        while heading in distinct:
            heading = f"{heading} (column {position})".strip()
        distinct[heading] = None
    return list(distinct)


def records_of(pairs: Iterable[Sequence[int]], counts_defects: bool = False) -> Records:
    """Return the lots that are given as pairs of drawn and found."""
    results = []
    for number, pair in enumerate(pairs, 1):
        with located(node=f"lot {number}"):
            if np.shape(pair) != (2,):
                raise InfluenceError("a lot is a pair of counts, drawn and found, as in (50, 1)")
            results.append(checked_result(pair[0], pair[1], counts_defects))
    if not results:
        raise InfluenceError("there are no lots; give a pair of drawn and found for each")
    counts = np.array(results)
    return Records(counts[:, 0], counts[:, 1], ["drawn", "found"], results, [None] * len(results))


def checked_result(drawn: object, found: object, counts_defects: bool = False) -> Counts:
    """Return a lot's counts as whole numbers, of which `found` may be the larger only if it `counts_defects`."""
    size, positives = whole_number(drawn, "drawn"), whole_number(found, "found")
    if positives > size and not (counts_defects and size):
        raise InfluenceError(f"{positives:,} found are more than the {size:,} drawn; check both")
    return size, positives


def whole_number(raw: object, name: str, least: int = 0) -> int:
    """Return a count from `least` up, or refuse it under its `name`."""
    number = read_number(str(raw).strip())
    if number is None or number % 1 or not least <= number <= 1e12:
        raise InfluenceError(f"{name} must be a whole number from {least}, not {str(raw).removesuffix('.0')}")
    return int(number)
