"""Asking what more data would be worth."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from influence.analysis.batch.runner import Runner
from influence.api.analyses.posing import plotted, posed
from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.scenario import Scenario
from influence.api.arguments.study_design import Sizes, read_design
from influence.api.goals import Requirements, read_goal
from influence.api.models import ModelLike, PathName

if TYPE_CHECKING:
    from influence.analysis.information.study import Study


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
    from influence.analysis.information.study import Study

    design = read_design(data, sizes, population, cost)
    problem = posed(model, plot, None, scenario, read_goal(require))
    with Runner(problem.limits, jobs, scheduler) as runner:
        return plotted(Study.of(problem, design, draws, seed, runner), problem, plot)
