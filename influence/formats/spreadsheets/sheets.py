"""Tables in CSV and xlsx files, read as people save them and written so that text stays text."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path

from attrs import frozen

from influence.formats.files import decode, read_bytes, writing
from influence.formats.spreadsheets import csv_file
from influence.formats.spreadsheets.csv_separator import csv_header
from influence.formats.spreadsheets.headers import HeaderSearch, HeadingRemedies
from influence.formats.spreadsheets.rows import Entry, Row, filled_rows, folded
from influence.model.errors import Fault, InfluenceError, listed, located
from influence.model.remedies import Remedy

CSV_SUFFIXES = (".csv", ".tsv", ".txt")
SUFFIXES = (*CSV_SUFFIXES, ".xlsx")


@frozen
class Sheet:
    """The rows below a header. `separator` is empty for a workbook."""

    path: Path
    header: list[str]
    rows: list[Row]
    line: int
    separator: str

    def column(self, name: str) -> int | None:
        """Return the position of the column with this heading. Letter case counts only where it tells two apart."""
        found = [at for at, heading in enumerate(self.header) if heading == name.strip()]
        found = found or [at for at, heading in enumerate(self.header) if folded(heading) == folded(name)]
        if len(found) > 1:
            raise InfluenceError(Fault(f"two columns are headed '{name}'; keep one", str(self.path), self.line))
        return found[0] if found else None

    def required_column(self, name: str, remedies: Iterable[Remedy] = ()) -> int:
        """Return the position of the column with this heading, or refuse a sheet that has none."""
        column = self.column(name)
        if column is None:
            cause = f"no column is headed '{name}', among {listed(self.header)}"
            raise InfluenceError(Fault(cause, str(self.path)), remedies=remedies)
        return column


def read_sheet(
    path: Path,
    wanted: Collection[str],
    is_header: Callable[[list[str]], bool] = bool,
    remedies: HeadingRemedies | None = None,
    title: str = "",
) -> Sheet:
    """Return the table under the first row that has all the `wanted` headings, and whose cells pass `is_header`.

    `remedies` has further advice for a missing heading. `title` picks a worksheet where several have such a table.
    """
    search = HeaderSearch(wanted, is_header)
    with located(str(path)):
        data = read_bytes(path)
        if path.suffix.lower() not in SUFFIXES:
            raise InfluenceError("a table is read from a CSV or xlsx file; save it as one of those")
        if path.suffix.lower() == ".xlsx":
            sheet = _read_workbook(path, data, search, title)
        else:
            sheet = _read_csv(path, decode(data), search)
        if sheet is None:
            raise search.failure(remedies)
        return sheet


def _read_csv(path: Path, text: str, search: HeaderSearch) -> Sheet | None:
    """Return the table in CSV text, or None if it has no header."""
    found = csv_header(text, search)
    if found is None:
        return None

    separator, header = found
    rows = (row for row in filled_rows(csv_file.read_rows(text, separator)) if row.line > header.line)
    fitted = [fitted_row(row, len(header.cells), separator) for row in rows]
    return Sheet(path, header.cells, fitted, header.line, separator)


def _read_workbook(path: Path, data: bytes, search: HeaderSearch, title: str) -> Sheet | None:
    """Return the table in the one worksheet that has the header, or None if none has."""
    from influence.formats.spreadsheets.xlsx_reader import read_worksheets

    tables: dict[str, list[Row]] = {}  # by title, and starting at the header
    for name, all_rows in read_worksheets(data).items():
        rows = filled_rows(all_rows)
        header = search.find(rows)
        if header is not None:
            tables[name] = [header, *rows]
    if not tables:
        return None
    table = tables[_only_worksheet(list(tables), title)]
    width = max(len(row.cells) for row in table)  # a remark needs no heading
    table = [fitted_row(row, width, separator="") for row in table]
    return Sheet(path, table[0].cells, table[1:], table[0].line, separator="")


def _only_worksheet(titles: list[str], wanted: str) -> str:
    """Return the title to read. To take the first of several would drop the others, or give a node another's table."""
    titles = [title for title in titles if folded(title) == folded(wanted)] or titles
    if len(titles) > 1:
        remedy = f"name the right one '{wanted}'" if wanted else "put all the rows in one"
        raise InfluenceError(
            f"the worksheets {listed(map(repr, titles))} each have these headings; {remedy}, or hide the others"
        )
    return titles[0]


def fitted_row(row: Row, width: int, separator: str) -> Row:
    """Return the row filled up to `width` cells, or refuse one that has more."""
    if len(row.cells) > width:
        remedy = "write decimals with a point, or quote the cell" if separator == "," else "give each column a heading"
        raise InfluenceError(Fault(f"it has {len(row.cells)} cells under {width} headings; {remedy}", line=row.line))
    return row if len(row.cells) == width else row._replace(cells=row.cells + [""] * (width - len(row.cells)))


def check_sheet_name(path: str | PathLike[str]) -> None:
    """Refuse a file to write whose extension names no kind of table."""
    if Path(path).suffix.lower() not in (".csv", ".xlsx"):
        raise InfluenceError(Fault("a table is written as CSV or xlsx; end the name in .csv or .xlsx", str(path)))


def write_sheet(
    path: str | PathLike[str],
    header: Sequence[str],
    rows: Iterable[Sequence[Entry]],
    inputs: Iterable[str | PathLike[str] | None] = (),
) -> None:
    """Write a table as CSV or xlsx, by the extension, and never in place of one of `inputs`."""
    check_sheet_name(path)
    with located(str(path)), writing(path, inputs) as file:
        if Path(path).suffix.lower() == ".xlsx":
            file.write(workbook_bytes({"Table": chain([header], rows)}))
        else:
            csv_file.write_rows(file, chain([header], rows))


def workbook_bytes(sheets: Mapping[str, Iterable[Sequence[Entry]]]) -> bytes:
    """Return an xlsx file with a worksheet for each title. The same tables give the same bytes."""
    from influence.formats.spreadsheets.xlsx_writer import to_bytes

    return to_bytes(sheets)
