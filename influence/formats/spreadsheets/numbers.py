"""Numbers and labels in the cells of a sheet, where a point or a comma may mark decimals or thousands."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from influence.formats.spreadsheets.rows import UNCOMPUTED, Row, folded
from influence.formats.spreadsheets.sheets import Sheet
from influence.model.errors import Fault, InfluenceError
from influence.model.formula.numerals import percentage, read_number, significant

_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])(\d{3})")  # 1,250: a fraction, or over a thousand
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},000")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")


class _Marks(NamedTuple):
    """What the numbers that can be read in only one way show about the point and the comma."""

    decimal: set[str]
    thousands: set[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "_Marks":
        marks = cls(set(), set())
        for text in texts:
            if _EITHER.fullmatch(text):
                continue
            if decimal := _DECIMAL.fullmatch(text):
                marks.decimal.add(decimal[1])
            elif grouped := _GROUPED.fullmatch(text):
                marks.thousands.add(grouped[1])
                marks.decimal.update(grouped[2] or "")
        return marks


class NumberReader:
    """Reads the numbers in some columns of a sheet. With `whole`, they are counts.

    Only these columns and the separator settle what 1,250 means. Other columns can do no more than cast doubt on it.
    """

    def __init__(self, sheet: Sheet, columns: Sequence[int], whole: bool = False) -> None:
        self.sheet = sheet
        self.columns = columns
        self.whole = whole

    def read(self, row: Row, column: int) -> float:
        """Return the number in a cell, which may be a percentage or have a decimal comma."""
        try:
            number = float(row.cells[column]) if column in row.typed else self._parsed(row, column)
        except InfluenceError as error:
            message = f"in the column '{self.sheet.header[column]}', {error}"
            raise InfluenceError(Fault(message, str(self.sheet.path), row.line)) from None
        return _as_shown(number) if self.whole else number

    def _parsed(self, row: Row, column: int) -> float:
        """Return the number in a cell that is stored as text."""
        text = row.cells[column]
        if not text:
            raise InfluenceError("a number is missing")
        if text == UNCOMPUTED:
            raise InfluenceError("a formula was never computed; recalculate the workbook in a spreadsheet, and save it")
        digits, is_percentage = _digits(text)
        if self.whole and is_percentage:
            raise InfluenceError(f"write a number of units, not a share such as {text}")
        if self.sheet.separator == "," and column + 1 < len(row.cells):
            with_next_cell = f"{text},{row.cells[column + 1]}"
            if _THOUSANDS.fullmatch(with_next_cell):
                raise InfluenceError(f"the comma in {text},000 starts a new cell; write {text}000")
        number = _value(self._ungrouped(digits, text), is_percentage)
        if number is None:
            example = "250" if self.whole else "0.25 or 25%"
            raise InfluenceError(f"'{text[:40]}' is not a number; write one such as {example}")
        return number

    def _ungrouped(self, digits: str, text: str) -> str:
        """Return the digits of the cell `text` without marks of thousands. Refuse a mark that may be either kind."""
        either = _EITHER.fullmatch(digits)
        if not either:
            grouped = _GROUPED.fullmatch(digits)
            return digits.replace(grouped[1], "") if grouped else digits
        mark, last_digits = either.groups()
        unmarked = digits.replace(mark, "")
        if self._marks_thousands(mark, last_digits):
            return unmarked
        if self._marks_decimals(mark):
            return digits
        if self.whole:
            raise InfluenceError(f"'{text}' may mean {unmarked} or {digits.partition(mark)[0]}; write one of those")
        raise InfluenceError(
            f"'{text}' may mean {unmarked} or a fraction; write {unmarked}, or add a 0 after the decimals"
        )

    def _marks_thousands(self, mark: str, last_digits: str) -> bool:
        """Return whether the mark in a number such as 1,250 is sure to mark thousands."""
        if mark in self._own_marks.decimal:
            return False
        if mark in self._own_marks.thousands:
            return True
        if not self.whole:
            return False
        # A count is no fraction, so only 1,000 is in doubt: it may be 1, shown to three decimals.
        is_unusual = mark != self._usual_decimal and mark not in self._sheet_marks.decimal
        return last_digits != "000" or is_unusual or not self._may_have_three_decimals

    def _marks_decimals(self, mark: str) -> bool:
        """Return whether the mark in a number such as 1,250 is sure to mark decimals."""
        if self._own_marks.decimal or self.whole:
            return self._own_marks.decimal == {mark}
        if mark == "." and self.sheet.separator in ("", ","):
            return True
        return (
            mark == self._usual_decimal
            and self._sheet_marks.decimal <= {mark}
            and mark not in self._sheet_marks.thousands
        )

    @property
    def _usual_decimal(self) -> str:
        return "," if self.sheet.separator == ";" and len(self.sheet.header) > 1 else "."

    def _texts(self, columns: Sequence[int]) -> set[str]:
        """Return the distinct digits in the cells of these columns that are stored as text."""
        cells = {row.cells[at] for row in self.sheet.rows for at in columns if at not in row.typed}
        return {_digits(cell)[0] for cell in cells}

    @cached_property
    def _own_marks(self) -> _Marks:
        return _Marks.of(self._texts(self.columns))

    @cached_property
    def _sheet_marks(self) -> _Marks:
        return _Marks.of(self._texts(range(len(self.sheet.header))))

    @cached_property
    def _may_have_three_decimals(self) -> bool:
        """Whether every count ends in 000 after a mark, as it would if the column were formatted so."""
        return all(text[-4:] in (".000", ",000") for text in self._texts(self.columns) if text[-1:].isdigit())


def _digits(text: str) -> tuple[str, bool]:
    """Return the signed digits of a cell, and whether they are a percentage."""
    if text.startswith("(") and text.endswith(")"):  # as accounts show a loss
        text = f"-{text[1:-1].strip()}"
    digits = text.removesuffix("%").rstrip().replace("−", "-")
    return digits, text.endswith("%")


def _value(digits: str, is_percentage: bool) -> float | None:
    """Return the number that digits with a decimal point or comma stand for, or None if they are none."""
    number = read_number(digits.replace(",", "."))
    if number is not None and is_percentage:
        return percentage(number)
    return number


def _as_shown(number: float) -> float:
    """Round to a spreadsheet's fifteen digits, which hide the rounding of its formulas."""
    return significant(number, 15)


class StateFinder:
    """Finds a state by its name, by its name in another case, or by its value, as spreadsheets retype labels."""

    def __init__(self, states: Sequence[str]) -> None:
        self.by_name = _positions(state.strip() for state in states)
        self.by_folded_name = _positions(map(folded, states))
        values = (_value(*_digits(state.strip())) for state in states)
        self.by_value = _positions(None if value is None else _as_shown(value) for value in values)

    def find(self, label: str, is_typed: bool = False) -> int | None:
        """Return the position of the one state that a label can mean. One that `is_typed` was stored as a number."""
        for position in self.by_name.get(label), self.by_folded_name.get(folded(label)):
            if position is not None:
                return position
        digits, is_percentage = _digits(label)
        readings = [digits]
        if not is_typed and (grouped := _GROUPED.fullmatch(digits)):
            readings.append(digits.replace(grouped[1], ""))
        values = [_value(reading, is_percentage) for reading in readings]
        found = {self.by_value.get(_as_shown(value)) for value in values if value is not None} - {None}
        if len(found) > 1:
            raise InfluenceError(f"'{label}' may mean {values[0]:g} or {values[1]:g}; write one of those")
        return found.pop() if found else None


def _positions(keys: Iterable[object]) -> dict[object, int | None]:
    """Return the position of each key, or None for one that occurs twice."""
    positions: dict[object, int | None] = {}
    for position, key in enumerate(keys):
        positions[key] = None if key in positions else position
    return positions
