"""Blocks as Markdown that reads well in a repository browser, with the figures as SVG files beside it."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import quote

from influence.reporting.blocks import Block, Figure, Heading, Paragraph, Table
from influence.reporting.layouts.scripts import with_directions
from influence.reporting.layouts.terminal import printable
from influence.reporting.numbers import entry_text

# An underscore inside a word means nothing, and the rest of the punctuation only at the start of a line.
_SPECIAL = re.compile(r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?![\d.])|(?<=:)/(?=/)|(?<=www)\.|@")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")
LONGEST_FILE_NAME = 60  # characters, which may take four bytes each


def to_markdown(blocks: Iterable[Block], folder: str) -> tuple[str, dict[str, bytes]]:
    """Return the text, and by name the files that it expects in `folder`."""
    parts: list[str] = []
    files: dict[str, bytes] = {}
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * block.level} {escape(block.text)}")
        elif isinstance(block, Table):
            parts += _table(block)
        elif isinstance(block, Figure):
            name = _file_name(block.name, files)
            files[name] = block.render("svg")
            parts += _figure(block, f"{folder}/{name}")
        else:
            parts.append(_paragraph(block))
    return "\n\n".join(filter(None, parts)) + "\n", files


def escape(text: str) -> str:
    """Return text on one line, in which nothing is read as Markdown."""
    text = with_directions(printable(text.replace("\n", " ")).strip())
    return _NUMBERED.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", text))


def _file_name(figure: str, taken: Collection[str]) -> str:
    """Return a name that any system allows for a figure's file, and can tell from those `taken`."""
    stem = re.sub(r"[^\w-]", "_", figure)[:LONGEST_FILE_NAME]  # it may hold the name of a user's node
    if f"{stem}.svg".casefold() in map(str.casefold, taken):
        return f"{stem}.{len(taken) + 1}.svg"
    return f"{stem}.svg"


def _wrapped(text: str, mark: str) -> str:
    """Return text between marks of emphasis, or nothing if it is blank."""
    return f"{mark}{escape(text)}{mark}" if text.strip() else ""


def _figure(figure: Figure, path: str) -> list[str]:
    image = f"![{escape(figure.alt)}]({quote(path)})"
    if figure.has_legend:
        return [image, _wrapped(figure.title, "*")]
    return [_wrapped(figure.title, "**"), image]


def _paragraph(block: Paragraph) -> str:
    lines = block.text.split("\n")
    if block.role == "code":
        longest_run = max(map(len, re.findall("`+", block.text)), default=0)
        fence = "`" * max(3, longest_run + 1)
        return "\n".join([fence, *map(printable, lines), fence])
    mark = {"lead": "**", "note": "*"}.get(block.role, "")
    prefix = "> " if block.role == "warning" else ""
    return "\n\n".join(prefix + _wrapped(line, mark) for line in lines if line.strip())


def _table(table: Table) -> list[str]:
    rows = [
        [escape(column.title) for column in table.columns],
        ["---" if column.style == "text" else "--:" for column in table.columns],
        *(
            [escape(entry_text(entry, column.style, column.decimals)) for entry, column in zip(row, table.columns)]
            for row in table.rows
        ),
    ]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return [_wrapped(table.title, "**"), grid, _wrapped(table.note, "*")]
