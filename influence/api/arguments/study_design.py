"""The `data`, `sizes`, `population` and `cost` keywords, which describe a study."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from influence.api.arguments.values import read_names, read_positive
from influence.model.budget.limits import MAX_UTILITY
from influence.model.errors import InfluenceError, LimitError, located
from influence.model.formula.numerals import read_number, show_number, significant
from influence.model.formula.parsing import parse_cell

if TYPE_CHECKING:
    from influence.analysis.information.study import StudyDesign

Sizes = int | str | Iterable[int | str]
USUAL_SIZES = "10:1000"
SIZES_IN_RANGE = 20
MOST_SIZES = 200
LARGEST_SIZE = 1e12


def read_design(
    data: str | Sequence[str], sizes: Sizes, population: float | None, cost: float | str | None
) -> "StudyDesign":
    """Return the study that these keywords describe, with defaults for those left out."""
    from influence.analysis.information.study import StudyDesign
    from influence.analysis.information.study_data import MORE_CASES

    with located(node="the cost"):
        cell = None if cost is None else parse_cell(cost)
    count = 1.0 if population is None else read_positive(population, "the population", "number", below=MAX_UTILITY)
    found = sorted({size for text in read_names(sizes) or [USUAL_SIZES] for size in _read_sizes(text)})
    _require_few_sizes(len(found))
    return StudyDesign(read_names(data) or [MORE_CASES], found, count, cell)


def typed_design(design: "StudyDesign") -> list[str]:
    """Return the options that describe a study, as the words of a command."""
    words = [word for text in design.data for word in ("--data", text)]
    words += ["--sizes", ",".join(map(str, design.sizes)), "--population", show_number(design.population)]
    return words if design.cost is None else [*words, "--cost", str(design.cost)]


def _read_sizes(text: str) -> Iterator[int]:
    """Yield the sizes in a list. A range with no step is covered in equal ratios, unless it is short."""
    for item in text.split(","):
        numbers = [read_number(part.strip()) or 0.0 for part in item.split(":")]
        is_sound = all(1 <= number <= LARGEST_SIZE and number.is_integer() for number in numbers)
        if not is_sound or len(numbers) > 3 or numbers[:2] != sorted(numbers[:2]) or re.match(r"0\d", item):
            raise InfluenceError(f"'{text}' gives no sizes; write whole numbers from 1, like 5,20,1000 or 10:500")
        low, high = int(numbers[0]), int(numbers[:2][-1])
        if len(numbers) == 3 or high - low < SIZES_IN_RANGE:
            sizes = range(low, high + 1, int(numbers[2]) if len(numbers) == 3 else 1)
            _require_few_sizes(len(sizes))
            yield from sizes
        else:
            inner = np.geomspace(low, high, SIZES_IN_RANGE)[1:-1]
            yield from (low, high, *(min(max(round(significant(size, 2)), low), high) for size in inner))


def _require_few_sizes(count: int) -> None:
    if count > MOST_SIZES:
        raise LimitError(f"{count:,} sizes are over the limit of {MOST_SIZES}; take a larger step, or none")
