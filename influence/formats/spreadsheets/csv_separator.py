"""Choosing the separator of a CSV file: the one under which the wanted headings appear."""

from influence.formats.spreadsheets.csv_file import read_rows
from influence.formats.spreadsheets.headers import HeaderSearch
from influence.formats.spreadsheets.rows import Row, filled_rows

SEPARATORS = ";,\t|"  # a lone column takes the first, which leaves its decimal commas whole


def csv_header(text: str, search: HeaderSearch) -> tuple[str, Row] | None:
    """Return the separator that gives the earliest header, and then the widest, with that header; or else None."""
    headers: dict[str, Row] = {}
    for separator in SEPARATORS:
        header = search.find(filled_rows(read_rows(text, separator)))
        if header is not None:
            headers[separator] = header
    return min(headers.items(), key=lambda each: (each[1].line, -len(each[1].cells)), default=None)
