"""The efficient frontier: the strategies that are best at some willingness to pay, with their ICERs."""

from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.points import best_value
from influence.analysis.batch.runner import Runner
from influence.analysis.cost_effectiveness.dichotomic_search import REMEDIES, CostEffectPoint, efficient_points
from influence.analysis.cost_effectiveness.trade_off import TradeOff
from influence.analysis.strategies.advice import MOST_DECISIONS, first_choices, first_decision, guarantee, summary
from influence.engine import Problem
from influence.model.display import Displayed
from influence.model.json_types import JsonObject
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import LONG_SUM_ROUNDING, exceeds
from influence.results.solution import Solution

MOST_OPTIONS = 24  # of a first decision whose inefficient options are listed
USUAL_SOLVES = 40

Dominance = Literal["efficient", "tie", "dominated", "extendedly dominated"]


class FrontierStrategy(NamedTuple):
    """A strategy on or off the frontier, with its first `choices` in words and each criterion's expectation.

    `ratio` is an efficient strategy's ICER over the one before: the willingness to pay at which it takes over.
    For an efficient work-up, `tests` has how often each is done, and `options` how often each is chosen.
    """

    choices: dict[str, str]
    criteria: dict[str, float]
    strategy: Strategy
    status: Dominance = "efficient"
    ratio: float | None = None
    tests: dict[str, float] | None = None
    options: dict[str, float] | None = None

    def to_dict(self) -> JsonObject:
        """Return the strategy's part of the JSON."""
        content: JsonObject = {"choices": self.choices, "criteria": self.criteria}
        content |= {"status": self.status, "ratio": self.ratio}
        return content | {"tests": self.tests} if self.tests else content


@frozen(eq=False, repr=False)
class Frontier(Displayed):
    """The efficient frontier between two criteria, as `influence.frontier` returns it.

    Attributes:
        strategies: The efficient strategies, cheapest first, each with its `choices`, `criteria` and `ratio` (ICER).
        others: The best strategy behind each option of the first decision that no efficient strategy takes. Its
            `status` says how it is dominated.
        best: The position in `strategies` of the one that is best at the model's own weights.
        trade_off: Which criterion is the `cost` and which the `effect`, and the model's own `ratio` between them.
    """

    problem: Problem
    trade_off: TradeOff
    strategies: list[FrontierStrategy]
    others: list[FrontierStrategy]
    best: int
    gap: float  # the most by which one of the optima may fall short

    @classmethod
    def of(cls, problem: Problem, runner: Runner | None = None) -> "Frontier":
        """Find the frontier of a problem with two criteria."""
        trade_off = TradeOff.of(problem)
        runner = runner or Runner(problem.limits)
        # The points of a curve depend on the grid, so all callers start from that of the optimum.
        paced_problem = with_time_shared(problem.suited_to(NO_STRATEGY), USUAL_SOLVES)
        corners = efficient_points(paced_problem, trade_off, runner)
        icers = [dearer.icer_over(cheaper) for cheaper, dearer in pairwise(corners)]
        strategies = []
        efficient_choices = set()
        described: dict[Hashable, FrontierStrategy] = {}  # along a long chain, most corners open alike
        for corner, icer in zip(corners, [None, *icers]):
            opening = _opening(problem, corner.strategy)
            if opening not in described:
                solution = _as_solution(paced_problem, corner, runner)
                described[opening] = _described(solution)
                efficient_choices.add(first_choices(solution)[0].text)
            alike = described[opening]
            strategies.append(alike._replace(criteria=corner.criteria, strategy=corner.strategy, ratio=icer))
        others = []
        for point in _other_options(paced_problem, trade_off, efficient_choices):
            choices = summary(_as_solution(paced_problem, point, runner))
            others.append(FrontierStrategy(choices, point.criteria, point.strategy, _dominance(point, corners)))
        gap = max(corner.gap for corner in corners)
        return cls(problem, trade_off, strategies, others, _best_position(icers, trade_off.ratio), gap)

    @property
    def increments(self) -> list[tuple[float, float]]:
        """The change in cost and in effect from each efficient strategy to the next."""
        cost, effect = self.trade_off.cost, self.trade_off.effect
        pairs = pairwise(each.criteria for each in self.strategies)
        return [(after[cost] - before[cost], after[effect] - before[effect]) for before, after in pairs]

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence frontier`."""
        return {
            "cost": self.trade_off.cost,
            "effect": self.trade_off.effect,
            "units": {name: criterion.unit for name, criterion in self.problem.diagram.model.criteria.items()},
            "model_ratio": self.trade_off.ratio,
            "best": self.best,
            **guarantee(self.problem, self.gap),
            "strategies": [each.to_dict() for each in self.strategies],
            "others": [each.to_dict() for each in self.others],
        }

    def __repr__(self) -> str:
        return f"Frontier(ratios={[each.ratio for each in self.strategies]})"


def _opening(problem: Problem, strategy: Strategy) -> Hashable:
    """Return a key that is equal for strategies with the same tables at the decisions that a summary tells of."""
    if strategy.flowchart:
        return strategy.flowchart
    names = problem.open_decisions[:MOST_DECISIONS]
    policies, successors = strategy.policy_tables(), strategy.successor_tables()
    tables = [policies[name] for name in names] + [successors[name] for name in names if name in successors]
    return tuple((table.inputs, table.choices.shape, table.choices.astype(int).tobytes()) for table in tables)


def _described(solution: Solution) -> FrontierStrategy:
    """Return what a strategy does, without its figures on the two criteria."""
    described = FrontierStrategy(summary(solution), {}, solution.strategy)
    if solution.flowchart is None:
        return described
    options: dict[str, float] = {}
    for step in solution.flowchart.steps:
        if step.option is not None and not step.branches:
            options[step.option] = min(options.get(step.option, 0.0) + step.probability, 1.0)
    return described._replace(tests=solution.flowchart.tests, options=options)


def _best_position(icers: list[float], willingness_to_pay: float | None) -> int:
    """Return how many steps along the frontier are worth their ICER. All are, if the cost has no weight."""
    if willingness_to_pay is None:
        return len(icers)
    return len([icer for icer in icers if exceeds(willingness_to_pay, icer, LONG_SUM_ROUNDING)])


def _other_options(problem: Problem, trade_off: TradeOff, taken: set[str]) -> Iterator[CostEffectPoint]:
    """Yield the best strategy, at the model's own weights, behind each allowed first option that is not `taken`.

    There are none if the options are too many, or if an efficient first choice is a rule and no single option.
    """
    decision = first_decision(problem)
    if decision is None or len(decision.states) > MOST_OPTIONS or not taken.issubset(decision.states):
        return
    for position, option in enumerate(decision.states):
        if option in taken:
            continue
        forced = problem.quiet().under(problem.conditions.fixing(decision.name, position))
        if best_value(forced)[0] > -np.inf:
            yield CostEffectPoint.of(trade_off, Solution.of(forced))


def _dominance(point: CostEffectPoint, corners: list[CostEffectPoint]) -> Dominance:
    """Return whether the point ties with a corner, is beaten by one, or is beaten only by a mixture of two."""
    for corner in corners:
        if corner.costs_more_than(point) or point.achieves_more_than(corner):
            continue
        return "dominated" if point.costs_more_than(corner) or corner.achieves_more_than(point) else "tie"
    return "extendedly dominated"


def _as_solution(problem: Problem, point: CostEffectPoint, runner: Runner) -> Solution:
    """Return the point's strategy as a solution, to read its rules from."""
    runner.require_time("the frontier", remedies=REMEDIES)
    return Solution.of(problem.quiet(), point.strategy)
