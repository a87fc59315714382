"""Fitting a model's tables to cases."""

import math
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.limits import read_limits
from influence.api.arguments.values import read_names, read_path
from influence.api.models import ModelLike, PathName, load
from influence.formats import model_text
from influence.formats.files import write_file
from influence.model.budget.limits import ProgressCallback
from influence.model.errors import Fault, InfluenceError
from influence.model.remedies import Ask, Remedy, Use

if TYPE_CHECKING:
    from pandas import DataFrame

    from influence.analysis.learning.model_fit import ModelFit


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


def _native_path(output: PathName) -> Path:
    path = read_path(output, "output")
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        fault = Fault("only a .yaml or .json file keeps counts", str(path))
        raise InfluenceError(fault, remedies=["write one of those", Ask("convert", "for another format")])
    return path
