"""The value of information: what the optimum gains when a decision observes more."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from attrs import frozen

from influence.analysis.batch.memory import solving_memory
from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.runner import Runner
from influence.analysis.information.observable import Observability, ObservableNode
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.engine import InformedOptimum, Problem
from influence.model.budget.limits import result_or_refusal
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, LimitError, unknown
from influence.model.json_types import JsonObject
from influence.model.remedies import COMMAND_LINE
from influence.model.specification.dirichlet import dirichlet_rows
from influence.model.tolerance import excess
from influence.results.solution import Solution


class _Baseline(NamedTuple):
    """The optimum without the information. Unlike its solution, it is small enough to send to every worker."""

    value: float
    upper_bound: float
    error: float | None


class InformationGain(NamedTuple):
    """The `value` of observing `nodes`, and the `informed` optimum that it leads to.

    The true gain lies from `least` to `most`, which differ only if an optimum is bounded. Past the limits the figures
    are None, and `refusal` says why.
    """

    nodes: tuple[str, ...]
    value: float | None = None
    informed: float | None = None
    least: float | None = None
    most: float | None = None
    refusal: str | None = None
    error: float | None = None  # how far `value` may be off, where continuous nodes are approximated

    @property
    def is_within_error(self) -> bool:
        """Whether the approximation cannot tell the gain from nothing."""
        return bool(self.error and self.most is not None and self.most <= self.error)

    @property
    def gap(self) -> float:
        """The distance from `least` to `most`, or 0 if there are no figures or it is within the `error`."""
        if self.least is None or self.most is None:
            return 0.0
        gap = self.most - self.least
        return gap if gap > (self.error or 0.0) else 0.0


@frozen(eq=False, repr=False)
class ValueOfInformation(Displayed):
    """The value of observing chance nodes before a decision, as `influence.voi` returns it.

    Attributes:
        value: The value of observing the named nodes together or, if none was named, the best single node.
        uninformed: The optimum without the information.
        gains: One entry for the named nodes, or else one for each node that could be observed, the best first.
        before: The decision, as it was named in the question.
        solution: The best strategy with the information, if nodes were named and it is small enough to list.
        is_named: Whether nodes were named.
    """

    problem: Problem
    before: str
    uninformed: float
    gains: list[InformationGain]
    solution: Solution | None
    is_named: bool = False

    @classmethod
    def of(
        cls, problem: Problem, nodes: Sequence[str] = (), before: str | None = None, runner: Runner | None = None
    ) -> "ValueOfInformation":
        """Value the `nodes` together, or else rank every node. `before` is by default the first open decision."""
        require_utilities(problem)
        if before is None:
            first = first_decision(problem)
            if first is None:
                raise InfluenceError("no decision is open, so no information could change anything")
            before = first.declared_name
        if nodes:
            return cls._of_named_nodes(problem, nodes, before)
        return cls._of_each_node(problem, before, runner or Runner(problem.limits))

    @classmethod
    def _of_named_nodes(cls, problem: Problem, nodes: Sequence[str], before: str) -> "ValueOfInformation":
        arcs = Observability(problem, before).arcs(nodes)
        paced_problem = with_time_shared(problem, solves=2)
        baseline = _baseline(paced_problem)
        informed = paced_problem.informed_optimum(arcs)
        gain = _gain(tuple(dict.fromkeys(nodes)), baseline, informed)
        solution = Solution(informed.problem or paced_problem, informed.outcome) if informed.outcome else None
        return cls(problem, before, baseline.value, [gain], solution, is_named=True)

    @classmethod
    def _of_each_node(cls, problem: Problem, before: str, runner: Runner) -> "ValueOfInformation":
        candidates = Observability(problem, before).candidates()
        paced_problem = with_time_shared(problem, solves=2 + len(candidates))
        baseline = _baseline(paced_problem)
        gain_of = partial(_gain_or_refusal, paced_problem.quiet(), baseline)
        gains = runner.map("the candidates", gain_of, candidates, solving_memory(problem))
        return cls(problem, before, baseline.value, sorted(gains, key=_rank, reverse=True), None)

    @property
    def value(self) -> float | None:
        """The value of the named nodes, or of the best single node. It is None if every node is past the limits."""
        return self.gains[0].value if self.gains else 0.0

    @property
    def gap(self) -> float:
        """The widest range within which a gain is known."""
        return max((gain.gap for gain in self.gains), default=0.0)

    @property
    def is_conclusive(self) -> bool:
        """Whether every gain is known exactly, so that the first is the largest."""
        return not self.gap and not any(gain.refusal for gain in self.gains)

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence voi`."""
        content: JsonObject = {"value": self.value, "before": self.before, "uninformed": self.uninformed}
        content |= guarantee(self.problem, self.gap)
        if self.is_named:
            return content | self.gains[0]._asdict()
        return content | {"candidates": [gain._asdict() for gain in self.gains]}

    def __repr__(self) -> str:
        return f"ValueOfInformation(value={self.value!r}, before={self.before!r})"


def names_parameters(problem: Problem, names: Sequence[str]) -> bool:
    """Return whether some of these names are those of parameters, of Dirichlet rows, or of cells or rows of counts."""
    nodes = {node.declared_name for node in problem.diagram.nodes.values()} | problem.diagram.nodes.keys()
    others = [name for name in names if name not in nodes]
    if not others:
        return False
    parameters = problem.diagram.model.with_drawn_counts.parameters
    known = [*parameters, *dirichlet_rows(parameters)]
    for name in others:
        if name not in known and known:
            raise InfluenceError(unknown("node or parameter", name, dict.fromkeys([*sorted(nodes), *known])))
    if known and len(others) < len(names):
        raise InfluenceError("nodes and parameters are valued in different ways; name only the one or the other")
    return bool(known)


def _baseline(problem: Problem) -> _Baseline:
    solution = Solution.of(problem)
    return _Baseline(solution.value, solution.upper_bound, solution.error)


def _gain(nodes: tuple[str, ...], baseline: _Baseline, informed: InformedOptimum) -> InformationGain:
    """Return the gain of one optimum over the other. It is never negative, as information can be ignored."""
    error = None
    if baseline.error is not None and informed.outcome:
        error = baseline.error + (informed.outcome.error or 0.0)
    return InformationGain(
        nodes,
        value=excess(informed.value, baseline.value),
        informed=max(informed.value, baseline.value),
        least=excess(informed.value, baseline.upper_bound),
        most=excess(informed.upper_bound, baseline.value),
        error=error,
    )


def _gain_or_refusal(problem: Problem, baseline: _Baseline, node: ObservableNode) -> InformationGain:
    """Return the gain from observing one node, which only says why if that is past the limits."""
    informed = result_or_refusal(problem.informed_optimum, node.arcs)
    if isinstance(informed, LimitError):
        return InformationGain((node.name,), refusal=informed.describe(COMMAND_LINE))
    return _gain((node.name,), baseline, informed)


def _rank(gain: InformationGain) -> float:
    """Return the value to rank a gain by. One that was refused ranks last."""
    return float("-inf") if gain.value is None else gain.value
