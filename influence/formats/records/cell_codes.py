"""Reading many rows of cells as codes, one for each distinct text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from influence.formats.spreadsheets.csv_file import rows_in
from influence.formats.spreadsheets.rows import Row, filled_rows
from influence.formats.spreadsheets.sheets import Sheet, fitted_row

LINES_AT_ONCE = 1024  # so few that they stay in the processor's cache
WORD = 8  # bytes
MOST_WORDS = 16  # in a cell that is read in bulk
SLOT_BITS = 14
_MULTIPLIERS = np.cumprod(np.full(MOST_WORDS, 0x9E3779B97F4A7C15, np.uint64))  # of Fibonacci hashing


class CodedRows(NamedTuple):
    """The `codes` of some rows, with the axes column and row, and the line of each row."""

    codes: np.ndarray
    lines: np.ndarray


class CellCodes:
    """Codes the rows under the headings of `sheet`. An empty cell has the code 0."""

    def __init__(self, sheet: Sheet) -> None:
        self._separator, self._width, self._heading_line = sheet.separator, len(sheet.header), sheet.line
        self._code_of: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._start_cache(words=1)

    @property
    def texts(self) -> list[str]:
        """The text for which each code stands."""
        return list(self._code_of)

    def of_rows(self, rows: Iterable[Row]) -> CodedRows:
        """Return the codes of the rows that hold anything."""
        fitted = [fitted_row(row, self._width, self._separator) for row in filled_rows(rows)]
        codes = self._codes(chain.from_iterable(row.cells for row in fitted))
        return self._by_column(codes, np.array([row.line for row in fitted], int))

    def of_csv(self, text: str) -> Iterator[CodedRows]:
        """Yield the codes of a CSV file in blocks. Only one that has an odd line is read row by row."""
        lines = text.encode().splitlines(keepends=True)
        _, start = self._rows(lines, self._heading_line - 1, self._heading_line)
        while block := lines[start : start + LINES_AT_ONCE]:
            stop = start + len(block)
            if (codes := self._plain_codes(block)) is not None:
                yield self._by_column(codes, np.arange(start, stop) + 1)
            else:
                rows, stop = self._rows(lines, start, stop)
                yield self.of_rows(rows)
            start = stop

    def _rows(self, lines: list[bytes], start: int, stop: int) -> tuple[list[Row], int]:
        """Return the rows that begin in `lines[start:stop]`, and where the next one begins."""
        rows: list[Row] = []
        for row in rows_in((lines[at].decode() for at in range(start, len(lines))), self._separator, start + 1):
            if row.line > stop:
                return rows, row.line - 1
            rows.append(row)
        return rows, len(lines)

    def _plain_codes(self, block: list[bytes]) -> np.ndarray | None:
        """Return the codes of the cells, if each line is one row of the full width and no cell is very long."""
        # A further row sets the width, and is swallowed if the last line leaves a quote open.
        lines, dtype = [*block, self._separator.join(['""'] * self._width).encode()], self._cached_cells.dtype
        try:
            cells = np.loadtxt(lines, dtype, comments=None, delimiter=self._separator, quotechar='"', encoding="latin1")
        except ValueError:
            return None
        if cells.size != len(lines) * self._width:
            return None
        cells = cells.ravel()[: -self._width]
        words = cells.view(np.uint64).reshape(len(cells), -1)
        slots = (np.einsum("cw,w->c", words, _MULTIPLIERS[: words.shape[1]]) >> (64 - SLOT_BITS)).view(np.int64)
        codes = self._cached_codes.take(slots)
        differs = self._cached_cells.take(slots).view(np.uint64).reshape(words.shape) != words
        if not differs.any():
            return codes
        new = np.flatnonzero(differs.any(1))
        texts = cells[new].tolist()
        if any(text.lstrip(b" ").startswith(b'"') for text in texts):  # numpy takes no space before an opening quote
            return None
        if dtype.itemsize in map(len, texts):  # it may have been cut short
            if words.shape[1] == MOST_WORDS:
                return None
            self._start_cache(2 * words.shape[1])
            return self._plain_codes(block)
        codes[new] = self._codes(text.decode().strip() for text in texts)
        kept = new[np.unique(slots[new], return_index=True)[1]]
        self._cached_cells[slots[kept]], self._cached_codes[slots[kept]] = cells[kept], codes[kept]
        return codes

    def _start_cache(self, words: int) -> None:
        """Start a table of recent cells by their hashes, which spares a look-up in Python for each that it holds."""
        self._cached_cells = np.zeros(2**SLOT_BITS, f"S{words * WORD}")
        self._cached_codes = np.zeros(2**SLOT_BITS, np.int32)

    def _codes(self, texts: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self._code_of.__getitem__, texts), np.int32)

    def _by_column(self, codes: np.ndarray, lines: np.ndarray) -> CodedRows:
        smallest = np.min_scalar_type(-len(self._code_of) - 1)
        return CodedRows(codes.reshape(-1, self._width).T.astype(smallest, order="C"), lines)
