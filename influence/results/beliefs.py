"""The answer to a query: posteriors, and on request their joint table or the working of Bayes' rule."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from influence.engine import Problem, joint_posterior, posteriors, sampled_posteriors
from influence.model.budget.limits import result_or_refusal
from influence.model.continuous.intervals import Intervals
from influence.model.continuous.quantity import Quantity
from influence.model.display import Displayed
from influence.model.errors import ImpossibleEvidenceError, InfluenceError, LimitError, listed
from influence.model.graph import reachable
from influence.model.json_types import JsonObject, quantiles_json
from influence.model.network import Network
from influence.model.nodes import Node
from influence.model.remedies import Increase, LeaveOut, Use
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import PROBABILITY_ROUNDING
from influence.results.solution import Solution
from influence.results.trace import Trace

MOST_JOINT_CELLS = 100_000
LARGEST_EXPONENT = 709  # of e, in a float


class Explanation(NamedTuple):
    """Bayes' rule for each state of one node. The likelihood is NaN where the prior is 0."""

    prior: np.ndarray
    likelihood: np.ndarray
    product: np.ndarray
    posterior: np.ndarray


class SamplingErrors(NamedTuple):
    """The standard errors of beliefs that were estimated from so many `samples`."""

    samples: int
    arrays: dict[str, np.ndarray]
    joint: np.ndarray | None
    evidence: float  # as a share of the evidence's probability


@frozen(eq=False, repr=False)
class Beliefs(Displayed):
    """The posteriors of some nodes. `arrays` holds each one's, and `joint` (times `per`) has an axis for each."""

    problem: Problem
    arrays: dict[str, np.ndarray]
    log_evidence_probability: float
    joint: np.ndarray | None = None
    per: float | None = None
    explanations: dict[str, Explanation] | None = None
    errors: SamplingErrors | None = None  # if the network was too large for exact figures
    follows_best_found: bool = False  # the decisions follow a strategy that is not proved optimal

    @classmethod
    def of(
        cls,
        problem: Problem,
        names: Sequence[str],
        partial: Strategy = NO_STRATEGY,
        joint: bool = False,
        per: float | None = None,
        explain: bool = False,
    ) -> "Beliefs":
        """Find the posteriors of `names`. Decisions follow `partial`, or else what is best without the evidence."""
        _require_listed_states(problem, names, are_tabled=joint or explain)
        if joint:
            _require_small_joint(problem, names)
        solution = _solution_for_query(problem, names, partial)
        strategy = solution.strategy if solution else _given_strategy(problem, partial)
        problem = problem.suited_to_query(strategy, names)
        beliefs = result_or_refusal(cls._exact, problem, strategy, names, joint, explain)
        if isinstance(beliefs, LimitError):
            if not problem.limits.may_estimate:
                raise beliefs
            if explain:
                cause = "this network is too large for exact figures, and Bayes' rule is not shown on sampled ones"
                raise LimitError(cause, remedies=[LeaveOut("explain"), Increase("max_memory"), Increase("time_limit")])
            beliefs = cls._sampled(problem, strategy, names, joint)
        if solution and solution.guarantee == "bounded":
            beliefs = evolve(beliefs, follows_best_found=True)
        return evolve(beliefs, per=per) if joint else beliefs

    @classmethod
    def _exact(
        cls, problem: Problem, strategy: Strategy, names: Sequence[str], joint: bool, explain: bool
    ) -> "Beliefs":
        network = problem.query_network(strategy, names, joint)
        try:
            arrays, log_evidence = _full_posteriors(problem, network, names)
        except ImpossibleEvidenceError:
            if strategy.decisions.issubset(problem.conditions.fixed):
                raise
            raise ImpossibleEvidenceError(
                "the evidence is impossible under the strategy followed",
                remedies=["change it", Use("fix", purpose="to force a decision")],
            ) from None
        beliefs = cls(problem, arrays, min(log_evidence, 0.0) + _log_scale(problem))
        if joint:
            table, _ = joint_posterior(network, names, problem.limits)
            beliefs = evolve(beliefs, joint=_with_all_states(table, problem, names))
        if explain:
            before = problem.under(problem.conditions.without_evidence()).suited_to_query(strategy, names)
            priors, _ = _full_posteriors(before, before.query_network(strategy, names, joint=False), names)
            beliefs = evolve(beliefs, explanations={name: beliefs._explain(name, priors[name]) for name in names})
        return beliefs

    @classmethod
    def _sampled(cls, problem: Problem, strategy: Strategy, names: Sequence[str], joint: bool) -> "Beliefs":
        groups: list[Sequence[str]] = [[name] for name in names]
        if joint:
            groups.append(names)
        found = sampled_posteriors(problem.query_network(strategy, names, joint), groups, problem.limits)
        arrays = [_with_all_states(array, problem, group) for array, group in zip(found.arrays, groups)]
        errors = [_with_all_states(array, problem, group) for array, group in zip(found.errors, groups)]
        return cls(
            problem,
            dict(zip(names, arrays)),
            found.log_evidence + _log_scale(problem),
            joint=arrays[-1] if joint else None,
            errors=SamplingErrors(
                found.samples, dict(zip(names, errors)), errors[-1] if joint else None, found.evidence_error
            ),
        )

    def _explain(self, name: str, prior: np.ndarray) -> Explanation:
        product = self.arrays[name] * self.evidence_probability
        likelihood = np.divide(product, prior, out=np.full(len(prior), np.nan), where=prior > 0)
        return Explanation(prior, likelihood, product, self.arrays[name])

    @property
    def evidence_probability(self) -> float:
        """The probability of the evidence. It may underflow to 0, which its logarithm never does."""
        return math.exp(min(self.log_evidence_probability, LARGEST_EXPONENT))

    @property
    def posteriors(self) -> dict[str, dict[str, float]]:
        """For each discrete node, the probability of each state given the evidence."""
        return {name: self._by_state(name, array) for name, array in self.arrays.items() if name not in self.quantities}

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """For each continuous node, its `mean`, `sd` and `quantiles` given the evidence."""
        states = {name: self.problem.diagram.nodes[name].states for name in self.arrays}
        return {name: Quantity(own, self.arrays[name]) for name, own in states.items() if isinstance(own, Intervals)}

    @cached_property
    def traces(self) -> dict[str, Trace]:
        """For each repeated node that was asked about in every period, its course over them."""
        diagram = self.problem.diagram
        copies: dict[str, list[Node]] = {}
        for node in sorted(map(diagram.nodes.__getitem__, self.arrays), key=lambda node: node.period or 0):
            if node.template and not self.problem.repeats_forever:
                copies.setdefault(node.template, []).append(node)
        about = {name: self.about(name) for name in self.arrays}
        return {name: Trace.of(own, about) for name, own in copies.items() if len(own) == diagram.period_count > 1}

    def about(self, name: str) -> np.ndarray | Quantity:
        """Return a node's posterior: the probability of each state or, if it is continuous, its distribution."""
        return self.quantities[name] if name in self.quantities else self.arrays[name]

    @property
    def is_density(self) -> bool:
        """Whether `evidence_probability` is a density, as it is once a continuous node's value is given."""
        return bool(_given_widths(self.problem))

    @property
    def error(self) -> float | None:
        """How far the probability of any state may be off, where continuous nodes are approximated."""
        errors = [self.problem.posterior_error(name) for name in self.arrays if name not in self.quantities]
        return max((error for error in errors if error is not None), default=None)

    def _quantity_json(self, name: str) -> JsonObject:
        quantity = self.quantities[name]
        quantiles = quantiles_json(quantity.quantiles)
        return {
            "mean": quantity.mean,
            "sd": quantity.sd,
            "quantiles": quantiles,
            "error": self.problem.posterior_error(name),
        }

    def _by_state(self, name: str, array: np.ndarray) -> dict[str, float]:
        """Name the values by their states. One that is above 1 only by rounding becomes 1."""
        states = self.problem.diagram.nodes[name].states
        return {
            state: 1.0 if 1 < value < 1 + PROBABILITY_ROUNDING else value
            for state, value in zip(states, array.tolist())
        }

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence query`."""
        by_state = self.posteriors
        content: JsonObject = {
            "posteriors": {name: by_state.get(name) or self._quantity_json(name) for name in self.arrays},
            "evidence_probability": self.evidence_probability,
            "log_evidence_probability": self.log_evidence_probability,
            "follows_best_found": self.follows_best_found,
            "errors": self._errors_json(self.errors) if self.errors else None,
        }
        if self.error is not None or self.quantities:
            content |= {"guarantee": "approximate", "error": self.error, "is_density": self.is_density}
        if self.traces:
            content["traces"] = {name: trace.to_dict() for name, trace in self.traces.items()}
        if self.joint is not None:
            table = self.joint * (self.per or 1)
            content["joint"] = {"nodes": list(self.arrays), "per": self.per, "table": table.tolist()}
        if self.explanations is not None:
            content["explanations"] = {
                name: self._explanation_json(name, each) for name, each in self.explanations.items()
            }
        return content

    def _errors_json(self, errors: SamplingErrors) -> JsonObject:
        return {
            "samples": errors.samples,
            "posteriors": {name: self._by_state(name, array) for name, array in errors.arrays.items()},
            "evidence_probability": errors.evidence * self.evidence_probability,
            "joint": None if errors.joint is None else (errors.joint * (self.per or 1)).tolist(),
        }

    def _explanation_json(self, name: str, explanation: Explanation) -> JsonObject:
        return {
            part: {state: None if math.isnan(value) else value for state, value in self._by_state(name, array).items()}
            for part, array in explanation._asdict().items()
        }

    def __repr__(self) -> str:
        return f"Beliefs(nodes=[{listed(self.arrays)}], evidence_probability={self.evidence_probability!r})"


def strategy_for_query(problem: Problem, names: Sequence[str], partial: Strategy = NO_STRATEGY) -> Strategy:
    """Return `partial` completed by what is best without the evidence, if an open decision bears on the query."""
    solution = _solution_for_query(problem, names, partial)
    return solution.strategy if solution else _given_strategy(problem, partial)


def _solution_for_query(problem: Problem, names: Sequence[str], partial: Strategy) -> Solution | None:
    """Return the solution without the evidence, or None if the query needs no decision to be optimised."""
    if partial.decisions.issuperset(problem.diagram.decisions):
        return None
    conditions = problem.conditions
    bearing = reachable(conditions.open_parents(problem.diagram), [*names, *conditions.evidence])
    if bearing.isdisjoint(problem.open_decisions):
        return None
    return Solution.of(problem.under(conditions.without_evidence()), partial)


def _given_strategy(problem: Problem, partial: Strategy) -> Strategy:
    """Return `partial` if it covers every decision, and otherwise no strategy, as none bears on the query."""
    return partial if partial.decisions.issuperset(problem.diagram.decisions) else NO_STRATEGY


def _given_widths(problem: Problem) -> list[float]:
    """Return the width of each interval that stands for a given value, unless that has a probability of its own."""
    widths = []
    for name, position in problem.conditions.observed.items():
        intervals = problem.diagram.nodes[name].states
        if isinstance(intervals, Intervals) and intervals.edges[position + 1] > intervals.points[position]:
            widths.append(float(intervals.edges[position + 1] - intervals.edges[position]))
    return widths


def _log_scale(problem: Problem) -> float:
    """Return the logarithm of what turns the evidence's probability in the network into the one that was meant."""
    if not problem.conditions.ranges:
        return problem.conditions.log_scale
    return problem.conditions.log_scale - sum(map(math.log, _given_widths(problem)))


def _require_listed_states(problem: Problem, names: Sequence[str], are_tabled: bool) -> None:
    """Refuse a formula whose values are not listed and, if they `are_tabled` state by state, a continuous node."""
    for node in map(problem.diagram.nodes.__getitem__, names):
        if node.is_formula and not node.states:
            raise InfluenceError(
                f"the values of {node.name} cannot be listed, as they are too many or some are undefined"
            )
        if node.is_continuous and are_tabled:
            raise InfluenceError(
                f"{node.name} is continuous, so it has no states for such a table; "
                f"name a condition under 'formulas', such as {node.name} > 1, and ask about that"
            )


def _require_small_joint(problem: Problem, names: Sequence[str]) -> None:
    cells = math.prod(len(problem.diagram.nodes[name].states) for name in names)
    if cells > MOST_JOINT_CELLS:
        raise LimitError(
            f"the joint table of {listed(names)} has 1e{math.log10(cells):.0f} cells or so, "
            f"over the limit of {MOST_JOINT_CELLS:,}; name fewer nodes"
        )


def _full_posteriors(problem: Problem, network: Network, names: Sequence[str]) -> tuple[dict[str, np.ndarray], float]:
    """Return each posterior over all of its node's states, and the logarithm of the evidence's probability."""
    arrays, log_evidence = posteriors(network, names, problem.limits)
    for name in problem.conditions.known.keys() & arrays.keys():
        arrays[name] = _with_all_states(arrays[name], problem, [name])
    return arrays, log_evidence


def _with_all_states(array: np.ndarray, problem: Problem, names: Sequence[str]) -> np.ndarray:
    """Put back, with probability 0, the states that the conditions cut away."""
    known = problem.conditions.known
    window = [slice(known[name], known[name] + 1) if name in known else slice(None) for name in names]
    whole = np.zeros([len(problem.diagram.nodes[name].states) for name in names])
    whole[*window] = array
    return whole
