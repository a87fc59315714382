"""Given strategies beside the optimum."""

from collections.abc import Mapping

from attrs import frozen

from influence.engine import Problem
from influence.model.budget.limits import unless_refused
from influence.model.display import Displayed
from influence.model.errors import Fault, UnattainableError
from influence.model.json_types import Json, JsonObject
from influence.model.strategy import Strategy
from influence.model.tolerance import excess
from influence.results.requirements import attainment_json
from influence.results.solution import Solution


@frozen(eq=False, repr=False)
class Comparison(Displayed):
    """Each given strategy with the decisions that it leaves out optimised. `optimum` is None if it is out of reach."""

    problem: Problem
    candidates: Mapping[str, Solution]
    optimum: Solution | None
    unattainable: tuple[Fault, ...] = ()  # why no strategy qualifies, if none does

    @classmethod
    def of(cls, problem: Problem, strategies: Mapping[str, Strategy]) -> "Comparison":
        """Evaluate each of the named strategies, and solve the problem."""
        candidates = {name: Solution.of(problem, strategy) for name, strategy in strategies.items()}
        try:
            return cls(problem, candidates, unless_refused(Solution.of, problem))
        except UnattainableError as error:
            return cls(problem, candidates, None, error.faults)

    def regret_of(self, name: str) -> float | None:
        """Return what the strategy loses beside the best one found. One that fails a requirement has no regret."""
        candidate = self.candidates[name]
        if self.optimum is None or not candidate.qualifies:
            return None
        return excess(self.optimum.value, candidate.value)

    def optimised(self, name: str) -> list[str]:
        """Return the decisions that the strategy leaves out."""
        given = self.candidates[name].partial.decisions
        return [decision for decision in self.problem.open_decisions if decision not in given]

    @property
    def expected_utility(self) -> float:
        """The expected utility of the first strategy."""
        return next(iter(self.candidates.values())).expected_utility

    @property
    def regret(self) -> float | None:
        """What the first strategy loses beside the best one found."""
        return self.regret_of(next(iter(self.candidates)))

    @property
    def qualifies(self) -> bool:
        """Whether the first strategy meets every requirement."""
        return next(iter(self.candidates.values())).qualifies

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence evaluate`."""
        optimum = None
        if best := self.optimum:
            bound = None if best.guarantee == "approximate" else best.upper_bound
            optimum = {**_figures(best), "guarantee": best.guarantee, "upper_bound": bound, "cut_short": best.cut_short}
        return {
            "expected_utility": self.expected_utility,
            "error": next(iter(self.candidates.values())).error,
            "regret": self.regret,
            **_goal_figures(next(iter(self.candidates.values()))),
            "unit": self.problem.diagram.model.unit,
            "optimum": optimum,
            "policies": [
                {"name": name, **_figures(each), "regret": self.regret_of(name), "optimised": self.optimised(name)}
                for name, each in self.candidates.items()
            ],
        }

    def __repr__(self) -> str:
        return f"Comparison(expected_utility={self.expected_utility!r}, regret={self.regret!r})"


def _goal_figures(solution: Solution) -> JsonObject:
    if not solution.problem.goal:
        return {}
    attainments: list[Json] = [attainment_json(each) for each in solution.requirements]
    return {"objective": solution.value, "qualifies": solution.qualifies, "requirements": attainments}


def _figures(solution: Solution) -> JsonObject:
    figures: JsonObject = {"expected_utility": solution.expected_utility}
    if solution.certain_equivalent is not None:
        figures["certain_equivalent"] = solution.certain_equivalent
    if solution.accuracy:
        figures["accuracy"] = solution.accuracy.to_dict()
    if solution.flowchart:
        figures |= solution.flowchart.testing_json()
    return (
        figures
        | _goal_figures(solution)
        | {"error": solution.error, "criteria": solution.criteria, "errors": solution.mean_errors}
    )
