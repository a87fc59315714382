"""The same blocks as HTML, Markdown and xlsx, each read back by a parser of its format."""

import io
import random

import openpyxl
import pytest
from markdown_it import MarkdownIt

import influence
from influence.reporting.blocks import Column, Figure, Heading, Paragraph, Table
from influence.reporting.layouts.html import to_fragment, to_page
from influence.reporting.layouts.markdown import to_markdown
from influence.reporting.layouts.workbook import to_workbook
from tests.reporting.support import NAMES, Page, svg_texts

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TAGS = {"h1", "h2", "p", "strong", "em", "blockquote", "pre", "code", "table", "thead", "tbody", "tr", "th", "td"}


def blocks_of(texts):
    table = Table([Column(texts[0]), Column("n", "number")], [[text, 1 / 3] for text in texts], texts[1], texts[2])
    roles = ["plain", "lead", "note", "warning", "code"]
    return [
        Heading(texts[0], 1),
        Heading(texts[1]),
        *(Paragraph(text, role) for text in texts for role in roles),
        table,
    ]


def test_html_keeps_names_as_text():
    for html in (to_page(blocks_of(NAMES)), to_fragment(blocks_of(NAMES))):
        page = Page(html)
        assert "b" not in page.texts
        assert (page.texts["h1"], page.texts["pre"], page.texts["td"][::2]) == (NAMES[:1], NAMES, NAMES)


def test_markdown_keeps_any_text_as_text():
    rng = random.Random(1)
    pieces = [*"\\`*_[]()<>&|~$#-+=!:./ 1a", "&amp;", "1.", "```", "<b>", "http://", "--"]
    for trial in range(200):
        texts = ["".join(rng.choices(pieces, k=rng.randint(1, 6))).strip() or "x" for _ in range(3)] if trial else NAMES
        page = Page(MARKDOWN.render(to_markdown(blocks_of(texts), "files")[0]))
        assert set(page.texts) == TAGS, texts
        assert (
            page.texts["td"][::2] == page.texts["code"] == page.texts["strong"][:-1] == page.texts["em"][:-1] == texts
        )


def test_markdown_gives_each_figure_a_file_that_any_system_allows():
    names = ["risk", "Risk", "cut-off-go/stop", "cut-off-go:stop", "trace-../x?", "大" * 300]
    figures = [Figure(name, lambda _, name=name: name.encode(), "", "") for name in names]
    _, files = to_markdown(figures, "files")
    assert [content.decode() for content in files.values()] == names
    assert list(files)[:4] == ["risk.svg", "Risk.2.svg", "cut-off-go_stop.svg", "cut-off-go_stop.4.svg"]
    assert list(files)[4:] == ["trace-___x_.svg", "大" * 60 + ".svg"]


def test_a_workbook_keeps_names_as_text_and_numbers_whole():
    (sheet,) = openpyxl.load_workbook(io.BytesIO(to_workbook(blocks_of(NAMES))))
    assert sheet.sheet_format.baseColWidth > 8
    assert {cell.data_type for cell in sheet["A"] if cell.value} == {"s"}
    assert [row for row in sheet.values if row[1] == 1 / 3] == [(name, 1 / 3) for name in NAMES]


@pytest.mark.parametrize(
    ("result", "drawn", "told"),
    [
        (lambda: influence.load("oil"), "Drilling", "test_cost"),
        (lambda: influence.solve("oil"), "closed or open", "22.5"),
    ],
)
def test_a_notebook_gets_a_picture_and_tables(result, drawn, told):
    page = Page(result()._repr_html_())
    assert drawn in svg_texts(page.images[0][0])
    assert told in page.texts["td"]
    assert "html" not in page.texts
