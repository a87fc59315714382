"""Learning from cases, and asking what more data would be worth."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.limits import read_limits
from influence.api.arguments.plotting import check_plot, save_plot
from influence.api.arguments.scenario import Scenario, pose
from influence.api.arguments.values import read_names, read_path, read_positive
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName, load
from influence.formats import model_text
from influence.formats.files import write_file
from influence.model.budget.limits import MAX_UTILITY, ProgressCallback
from influence.model.errors import Fault, InfluenceError, LimitError, located
from influence.model.formula.numerals import read_number, show_number, significant
from influence.model.formula.parsing import parse_cell
from influence.model.remedies import Ask, Remedy, Use

if TYPE_CHECKING:
    from pandas import DataFrame

    from influence.analysis.information.study import Study, StudyDesign
    from influence.analysis.learning.model_fit import ModelFit

Sizes = int | str | Iterable[int | str]
USUAL_SIZES = "10:1000"
SIZES_IN_RANGE = 20
MOST_SIZES = 200
LARGEST_SIZE = 1e12


@checks_keywords
def fit(
    model: ModelLike,
    cases: "PathName | DataFrame",
    *,
    output: PathName | None = None,
    node: str | Sequence[str] = (),
    prior_count: float = 1,
    count: str | None = None,
    max_memory: float | str | None = None,
    time_limit: float | None = None,
    progress: ProgressCallback | None = None,
) -> "ModelFit":
    """Fill in the chance nodes that have no numbers from a table of cases.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        cases: A CSV or xlsx file or a DataFrame, with a column for each node. An empty cell is missing at random.
        output: A .yaml or .json file for the fitted model.
        node: The nodes to fit, even if they have numbers. By default, all that have none.
        prior_count: What each count starts from. With 0, the estimates are those of maximum likelihood.
        count: The column that says how many cases each row stands for.
        max_memory: The most memory to use, in bytes or like "2GB". By default, half of the machine's.
        time_limit: The most seconds to spend. By default, 120.
        progress: A function that is called with a description of the job and the share of it that is done.

    Returns:
        The fitted `model`, its `tables`, and the `thin_rows` that rest on few cases.

    Example:
        >>> with open("tosses.csv", "w") as file:
        ...     print("side", "heads", "heads", "heads", "tails", sep="\\n", file=file)
        >>> coin = influence.from_dict({"chance": {"side": {"states": ["heads", "tails"]}}})
        >>> influence.fit(coin, "tosses.csv", prior_count=0).tables["side"].values.tolist()
        [0.75, 0.25]
    """
    from influence.analysis.learning.model_fit import ModelFit
    from influence.analysis.learning.targets import find_targets, needed_headings
    from influence.formats.records.cases import read_cases
    from influence.formats.records.data_frames import is_frame

    limits = read_limits(max_memory, time_limit, progress)
    if isinstance(prior_count, bool) or not isinstance(prior_count, Real) or not 0 <= prior_count < math.inf:
        raise InfluenceError(f"the prior count must be a number from 0, not {prior_count!r}")
    path = None if output is None else _native_path(output)
    source = cases if is_frame(cases) else read_path(cases, "cases")
    loaded = load(model, max_memory=max_memory)
    targets = find_targets(loaded.diagram, read_names(node))
    wanted = needed_headings(targets)

    def remedies(lacking: str, header: Sequence[str]) -> list[Remedy]:
        return [Use("node", "NODE", purpose="to fit only some")] if lacking in wanted else []

    table = read_cases(source, wanted if count is None else [*wanted, count], loaded.diagram.nodes, remedies)
    result = ModelFit.of(loaded.diagram, targets, table, count, float(prior_count), limits)
    if path:
        write_file(path, model_text(result.model, path.suffix), [*loaded.files, table.sheet.path])
    return result


@checks_keywords
def study(
    model: ModelLike,
    *,
    data: str | Sequence[str] = (),
    sizes: Sizes = (),
    population: float | None = None,
    cost: float | str | None = None,
    draws: int | None = None,
    seed: int = 0,
    require: Requirements = None,
    plot: PathName | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **scenario: Unpack[Scenario],
) -> "Study":
    """Find what a study of each size is worth before the first decision, and the best size.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        data: What a study of size `n` would give, such as "binomial(n, response)", "poisson(n * rate)",
            "normal(effect, 3 / sqrt(n))" or, by default, "cases(n)": more of the cases behind the model's counts.
        sizes: The values of `n`: a list, or a text like "5,20,80", "10:1000" or "10:100:10". By default "10:1000".
        population: The number of decisions that would gain from the study. By default, 1.
        cost: What the study costs, such as "20000 + 300 * n", in the unit of the model's total.
        draws: The number of draws, rounded up to a power of 2. By default 32,768, or as few as 256 if each is slow.
        seed: The same seed gives the same numbers.
        require: What the strategy must meet besides the model's own `require`, such as "P(total < 0) <= 10%".
        plot: A file for the chart: .svg, .png or .pdf.
        jobs: The number of processes to work in; -1 for one per core.
        scheduler: The address of a Dask cluster to work on.
        **scenario: `set`, `fix`, `given` and the other keywords of `Scenario`.

    Returns:
        The `sizes`, each with its `evsi`, `error` and `net` gain, and the `best` of them.

    Example:
        >>> drug = influence.Builder().parameter("response", 0.4, distribution="beta(4, 6)")
        >>> drug = drug.decision("adopt", ["no", "yes"]).utility("net", value="(5000 * response - 1900) * adopt")
        >>> trial = {"data": "binomial(n, response)", "population": 2000, "cost": "20000 + 1500 * n"}
        >>> influence.study(drug.build(), sizes=[5, 20, 80], **trial).best
        20
    """
    from influence.analysis.batch.runner import Runner
    from influence.analysis.information.study import Study

    check_plot(plot)
    design = _read_design(data, sizes, population, cost)
    problem = pose(model, goal=read_goal(require), **scenario)
    with Runner(problem.limits, jobs, scheduler) as runner:
        result = Study.of(problem, design, draws, seed, runner)
    save_plot(result, plot, problem.diagram.model.files)
    return result


def _read_design(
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


def _native_path(output: PathName) -> Path:
    path = read_path(output, "output")
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        fault = Fault("only a .yaml or .json file keeps counts", str(path))
        raise InfluenceError(fault, remedies=["write one of those", Ask("convert", "for another format")])
    return path
