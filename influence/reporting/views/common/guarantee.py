"""What a reader must know of a solution that is not proved optimal."""

from collections.abc import Iterator

from influence.engine import Problem
from influence.model.formula.numerals import significant
from influence.reporting.views.common.scenario import value_text
from influence.results.solution import Solution

CUT_SHORT = "The time limit cut the search short, so another run may give another answer."


def caveats(solution: Solution) -> Iterator[str]:
    """Yield a sentence on each way in which the value may be off, or another strategy better."""
    problem = solution.problem
    bound, gap = value_text(problem, solution.upper_bound), value_text(problem, solution.gap)
    if solution.error is not None:
        error = error_text(solution)
        if solution.outcome.is_simulated:
            yield f"The value is simulated, with a standard error of {error}."
            if solution.mean_errors:
                yield "The other averages are simulated too."
            yield f"No strategy is worth more than {bound}: the gap is about {gap}."
        else:
            doubt = f": it may be off by about {error}" if solution.error else ", though the last few grids all gave it"
            yield f"The value is approximate{doubt}."
            if solution.gap > 0:
                yield f"This is the best strategy that was found, and another may be worth about {gap} more."
    elif solution.guarantee == "bounded":
        yield f"{no_better(problem)} {bound}: the gap is at most {gap}."
    if solution.cut_short:
        yield CUT_SHORT


def no_better(problem: Problem) -> str:
    """Return the words before an upper bound."""
    rivals = "No strategy that qualifies" if problem.goal.requirements else "No strategy"
    return f"{rivals} {'attains' if problem.goal.maximizes else 'is worth'} more than"


def error_text(solution: Solution) -> str:
    """Return the error of the solution's value, to two digits."""
    return value_text(solution.problem, significant(solution.error or 0, 2))
