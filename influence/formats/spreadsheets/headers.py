"""Finding the row of headings, which may lie below a title or remarks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from influence.formats.spreadsheets.rows import Row, folded
from influence.model.errors import Fault, InfluenceError, listed
from influence.model.remedies import Remedy

HEADER_WITHIN = 200  # rows that are not empty
HeadingRemedies = Callable[[str, Sequence[str]], list[Remedy]]  # for a heading that is missing from these


class HeaderSearch:
    """Looks for a row that has all the `wanted` headings and passes `is_header`, and remembers the nearest miss."""

    def __init__(self, wanted: Collection[str], is_header: Callable[[list[str]], bool]) -> None:
        self.wanted = wanted
        self.is_header = is_header
        self.nearest = Row(0, [])
        self.lacking = list(wanted)  # in the nearest row

    def find(self, rows: Iterator[Row]) -> Row | None:
        """Return the first such row, after which `rows` go on, or None if there is none near the top."""
        for row in _top_rows(rows):
            headings = set(map(folded, row.cells))
            missing = [name for name in self.wanted if folded(name) not in headings]
            if not missing and self.is_header(row.cells):
                return row
            is_wider = len(row.cells) > len(self.nearest.cells)
            if len(missing) < len(self.lacking) or (len(missing) == len(self.lacking) and is_wider):
                self.nearest = row
                self.lacking = missing
        return None

    def failure(self, remedies: HeadingRemedies | None) -> InfluenceError:
        """Return the error for having found no header. `remedies` has further advice for a missing heading."""
        if not self.nearest.cells:
            with_wanted = f" with {listed(self.wanted)}" if self.wanted else ""
            return InfluenceError(f"it is empty; it needs a row of headings{with_wanted}")
        if not self.lacking:
            message = "no row holds the headings of this table; name each column as the model names it"
            return InfluenceError(Fault(message, line=self.nearest.line))
        text = f"no column is headed {' or '.join(map(repr, self.lacking))}, among {listed(self.nearest.cells)}"
        further = [each for name in self.lacking for each in remedies(name, self.nearest.cells)] if remedies else []
        return InfluenceError(Fault(text, line=self.nearest.line), remedies=["add or correct the heading", *further])


def _top_rows(rows: Iterator[Row]) -> Iterator[Row]:
    with suppress(InfluenceError):  # under the wrong separator, quotes need not pair up
        yield from islice(rows, HEADER_WITHIN)
