"""Reading a CSV file of cases in bulk, against reading it row by row."""

import numpy as np
import pytest

from influence import InfluenceError
from influence.formats.records import cell_codes
from influence.formats.records.cases import read_cases
from influence.formats.spreadsheets.sheets import read_sheet

PLAIN = ["a", "b", "", "12345678", "123456789", "Größe 大", " a ", '"a"', '"x,y;z"', '"say ""a"""', '5" pipe', "#N/A"]
ODD = ['"two\nlines"', '"a\n\na,a,a\na"', ' "x,y"', "long" * 40, '"open', "a,a", "a\n", "\n"]


def outcome(read):
    try:
        return read()
    except InfluenceError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(150))
def test_blocks_give_the_cells_lines_and_errors_of_rows(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(cell_codes, "LINES_AT_ONCE", 3)
    monkeypatch.setattr(cell_codes, "SLOT_BITS", 2)  # so that cells share slots
    random, path = np.random.default_rng(seed), tmp_path / "cases.csv"
    header, separator = ["x", "y", "z"][: random.integers(1, 4)], random.choice([",", ";", "\t"])
    rows = [[random.choice(ODD if random.random() < 0.03 else PLAIN) for _ in header] for _ in range(20)]
    text = random.choice(["", "\ufeff", "Title\n\n"]) + "\n".join(map(separator.join, [header, *rows]))
    path.write_text(text, encoding="utf-8", newline=random.choice(["\n", "\r\n", "\r"]))

    def in_bulk():
        table = read_cases(path, header, header, lambda lacking, header: [])
        columns = [[texts[code] for code in codes] for codes, texts in table.columns]
        return [(line, cells) for line, *cells in zip(table.lines.tolist(), *columns)]

    assert outcome(in_bulk) == outcome(lambda: [(row.line, row.cells) for row in read_sheet(path, header).rows])
