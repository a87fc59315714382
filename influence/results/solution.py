"""The answer to a decision problem. All but the value and the choices is worked out on demand."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from influence.engine import (
    EXPECTED_UTILITY,
    Attainment,
    Outcome,
    Problem,
    SimulatedValue,
)
from influence.model.budget.limits import Limits, unless_refused
from influence.model.continuous.strategies import regridded
from influence.model.display import Displayed
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.model.remedies import Use
from influence.model.specification.requirements import NO_GOAL
from influence.model.strategy import NO_STRATEGY, Strategy
from influence.model.tolerance import OPTIMALITY_GAP, exceeds
from influence.results.accuracy import Accuracy
from influence.results.flowchart import FlowchartFigures
from influence.results.interval_rules import with_ranges
from influence.results.requirements import Prices, goal_attained, priced_json
from influence.results.rules import PolicyTable, choice_tables, with_reached_values, with_values

if TYPE_CHECKING:
    from influence.results.next_move import NextMove

RULES_PER_DECISION = 1000
RULES_IN_ALL = 5000
OPTIONS_PER_RULE = 20  # a rule with more options counts as several
MOST_SINGLE_PASSES = 50  # one for each decision
QUICK_SECONDS = 3.0
QUICK_MEMORY = 2.0**30
QUICK_NODES_PER_SECOND = 1000  # so that a long chain still gets its values


@frozen(eq=False, repr=False)
class Solution(Displayed):
    """The best strategy for a problem, with its value. `partial` is what was given of the strategy beforehand."""

    problem: Problem
    outcome: Outcome
    partial: Strategy = NO_STRATEGY
    shows_all_rules: bool = False  # also those for situations that the strategy never reaches
    overall: "Solution | None" = None  # the solution for all cases, if this one only follows it through some
    implied: tuple[str, ...] = ()  # the decisions that are fixed because the evidence shows their options

    @classmethod
    def of(cls, problem: Problem, partial: Strategy = NO_STRATEGY) -> "Solution":
        """Optimise every decision that is neither fixed nor covered by `partial`."""
        if problem.case_evidence:
            return cls._following(cls.of(problem.for_all_cases(), partial), problem)
        problem = problem.suited_to(partial)
        partial = regridded(partial, problem.diagram)
        solution = cls(problem, problem.optimum(partial), partial)
        if solution.value == -math.inf:
            raise problem.forbidden_error(solution.strategy, who_is_forbidden(problem, partial))
        return solution

    @classmethod
    def _following(cls, overall: "Solution", problem: Problem) -> "Solution":
        """Return the strategy for all cases, with its figures in those that have the problem's evidence.

        It has no answer to a test or a choice that it would not make, so after one a better strategy may take over.
        """
        followed = overall.followed_in(problem)
        suited, value = followed.problem, followed.value
        outcome = evolve(overall.outcome.worth(value), strategy=followed.strategy, shortfalls={})
        solution = cls(suited, outcome, regridded(overall.partial, suited.diagram), overall=overall)
        if overall.partial.decisions or not solution.departures:
            return solution
        rival = problem.with_goal(goal_attained(suited, followed.strategy)).suited_to(NO_STRATEGY)
        best, excess = rival.optimum(), followed._excess_tests()
        if excess and best.value == -math.inf:
            cause = f"in this case only the strategy for all cases keeps to the requirements, and it {excess}"
            raise InfluenceError(cause, remedies=[Use("ignore_require", True)])
        if excess or exceeds(best.value - (best.error or 0.0), value, OPTIMALITY_GAP):
            return cls(rival.with_goal(problem.goal), best, overall=overall)
        return solution

    def followed_in(self, problem: Problem) -> "Solution":
        """Return its strategy as the answer to a problem with more evidence, whatever its requirements."""
        followed = Solution.of(problem.with_goal(NO_GOAL), self.strategy)
        suited = followed.problem.with_goal(problem.goal)
        value = suited.value_of(followed.strategy) if problem.goal.maximizes else followed.value
        return Solution(suited, evolve(followed.outcome, value=value, strategy=followed.strategy))

    def _excess_tests(self) -> str | None:
        """Return how the strategy goes past a `max_tests` after the tests whose results are given, if it does."""
        from influence.model.workups.guidelines import excess_tests

        flowchart = self.strategy.flowchart
        return excess_tests(flowchart, self.problem.diagram, self.problem.conditions.observed) if flowchart else None

    @classmethod
    def best_found(cls, problem: Problem) -> "Solution":
        """Return the optimum or, where no exact method fits, a strategy with bounds. Later questions stay exact."""
        found = cls.of(problem.within(problem.limits._replace(may_estimate=True)))
        return evolve(found, problem=found.problem.within(problem.limits))

    @property
    def value(self) -> float:
        """What was maximised: the expected utility, the certain equivalent, or the statistic that was asked for."""
        return self.outcome.value

    @property
    def objective(self) -> float:
        """The same as `value`, by its name in the JSON."""
        return self.value

    @property
    def late_evidence(self) -> list[str]:
        """The nodes whose evidence was seen along the way, after an open decision that influences them."""
        return []

    @property
    def from_start(self) -> "Solution":
        """The same strategy, with its figures before any `late_evidence`."""
        return self

    @cached_property
    def next_move(self) -> "NextMove | None":
        """What to do now, or None if no open decision follows the evidence or it is past the limits."""
        from influence.results.next_move import NextMove

        return unless_refused(NextMove.of, self.problem, self.strategy)

    @property
    def is_underway(self) -> bool:
        """Whether anything is fixed or given, so that its reader is likely to be waiting for the `next_move`."""
        return bool(self.problem.conditions.evidence or self.problem.conditions.fixed)

    @cached_property
    def requirements(self) -> list[Attainment]:
        """How the strategy meets each requirement: the `value` attained, the `limit`, and whether it `is_met`."""
        if self.overall:
            return self.overall.requirements
        return self.problem.attainments(self.strategy) if self.problem.goal.requirements else []

    @property
    def qualifies(self) -> bool:
        """Whether the strategy meets every requirement. Only one that was given can fail to."""
        return all(each.is_met for each in self.requirements)

    @property
    def departures(self) -> list[str]:
        """The tests done and the choices made in this case that the strategy for all cases may not have come to."""
        if self.overall is None:
            return []
        diagram, conditions = self.problem.diagram, self.problem.conditions
        strategy, known = regridded(self.overall.strategy, diagram), conditions.known
        asked = strategy.flowchart.always_seen(known) if strategy.flowchart else known.keys()
        tests = [name for name in diagram.tests if name in known and name not in asked]
        tables = strategy.policy_tables()
        made = [name for name in conditions.fixed if name not in self.overall.problem.conditions.fixed]
        return tests + [
            name for name in made if name not in tables or (tables[name].given(known).choices != known[name]).any()
        ]

    @cached_property
    def prices(self) -> Prices:
        """What `each` requirement costs while the others hold, and what they cost `together`."""
        return self.overall.prices if self.overall else Prices.of(self.problem, self.outcome, self.partial)

    @property
    def price(self) -> float | None:
        """The optimum without the requirements less this one, or None if that is past the limits."""
        return self.prices.together.amount if self.prices.together else None

    @cached_property
    def expected_utility(self) -> float:
        """The mean of the total utility under the strategy."""
        if self.problem.objective.is_linear and not self.problem.goal.maximizes:
            return self.value
        if self.outcome.is_simulated:
            return self._simulated_means[None].value
        return evolve(self.problem.with_goal(NO_GOAL), objective=EXPECTED_UTILITY).value_of(self.strategy)

    @property
    def certain_equivalent(self) -> float | None:
        """The sure amount that is as good as the strategy, if there is a risk tolerance."""
        return None if self.problem.objective.is_linear else self.value

    @property
    def upper_bound(self) -> float:
        """No strategy has a higher `value`, unless the answer is only approximate."""
        return self.outcome.upper_bound

    @property
    def gap(self) -> float:
        """The most by which `value` may fall short of the optimum."""
        return self.upper_bound - self.value

    @property
    def guarantee(self) -> str:
        """One of "optimal"; "bounded", with a true `upper_bound`; and "approximate", with an `error`."""
        if self.outcome.is_approximate:
            return "approximate"
        return "optimal" if self.outcome.is_optimal else "bounded"

    @property
    def error(self) -> float | None:
        """The standard error of a simulated `value`, or how far an approximate one may be off. None if it is exact."""
        return self.outcome.error

    @property
    def cut_short(self) -> bool:
        """Whether the clock ended the search before a proof, so that another run may give another answer."""
        return self.outcome.was_cut_short and not self.outcome.is_optimal

    @cached_property
    def strategy(self) -> Strategy:
        """What to do at every decision, the fixed ones included."""
        return whole_strategy(self.problem, self.partial.overridden(self.outcome.strategy))

    @cached_property
    def criteria(self) -> dict[str, float]:
        """Each criterion's own expectation under the strategy, in its own unit."""
        if self.outcome.is_simulated:
            return {name: self._simulated_means[name].value for name in self.problem.diagram.model.criteria}
        return self.problem.criteria(self.strategy) if self.problem.diagram.model.criteria else {}

    @cached_property
    def _simulated_means(self) -> dict[str | None, SimulatedValue]:
        """The mean of each criterion and, under the key None, that of the total if it is not the `value`."""
        names: list[str | None] = list(self.problem.diagram.model.criteria)
        if not self.problem.objective.is_linear:
            names.append(None)
        return {name: self.problem.simulated_mean(self.strategy, name) for name in names}

    @property
    def mean_errors(self) -> JsonObject | None:
        """The standard errors of `expected_utility` and the `criteria`, if any is simulated apart from `value`."""
        if not self.outcome.is_simulated or not self._simulated_means:
            return None
        errors = {name: mean.error for name, mean in self._simulated_means.items()}
        return {
            "expected_utility": errors.get(None, self.error),
            "criteria": {name: errors[name] for name in self.problem.diagram.model.criteria},
        }

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """The strategy's sensitivity, specificity and predictive values, if a condition and a choice are named."""
        diagnosis = self.problem.diagram.model.accuracy
        return Accuracy.of(self.problem, self.strategy, diagnosis) if diagnosis else None

    @cached_property
    def flowchart(self) -> FlowchartFigures | None:
        """The steps of a work-up, with how often each test is done. Its decisions are not among the `policies`."""
        return FlowchartFigures.of(self.problem, self.strategy) if self.strategy.flowchart else None

    @cached_property
    def policies(self) -> dict[str, PolicyTable]:
        """Each decision's rules, with their probabilities and values where those are quick to find."""
        return self._with_quick_values(choice_tables(self.problem, self.strategy))

    def policy_of(self, decision: str) -> PolicyTable | None:
        """Return one of the `policies`, without the work that the others need. A flowchart's decision has none."""
        table = choice_tables(self.problem, self.strategy).get(decision)
        return None if table is None else self._with_quick_values({decision: table}).get(decision)

    def _with_quick_values(self, tables: dict[str, PolicyTable]) -> dict[str, PolicyTable]:
        return self._with_ranges(tables) if self.outcome.is_simulated else self._valued(tables, self._quick_limits())

    @cached_property
    def reached_policies(self) -> dict[str, PolicyTable]:
        """The same, with the figures of at least the situations that the strategy reaches, if those are quick."""
        has_figures = all(table.status is not None for table in self.policies.values())
        if (
            has_figures
            or self.problem.repeats_forever
            or self.outcome.is_simulated
            or len(self.policies) > MOST_SINGLE_PASSES
        ):
            return self.policies
        problem = self.problem.within(self._quick_limits())
        tables = choice_tables(problem, self.strategy)
        return self._with_ranges(
            unless_refused(with_reached_values, tables, problem, self.strategy, self._total_outcome) or tables
        )

    @property
    def total_value(self) -> float:
        """The value in which rules and trees are shown. It is that of the total, whatever is maximised."""
        return self.expected_utility if self.problem.goal.maximizes else self.value

    @property
    def _total_outcome(self) -> Outcome:
        return evolve(self.outcome, value=self.total_value)

    def _with_ranges(self, tables: dict[str, PolicyTable]) -> dict[str, PolicyTable]:
        return {name: with_ranges(table, self.problem.objective) for name, table in tables.items()}

    def _quick_limits(self) -> Limits:
        limits = self.problem.limits
        ample_seconds = QUICK_SECONDS + len(self.problem.diagram.nodes) / QUICK_NODES_PER_SECOND
        seconds = min(ample_seconds, max(limits.seconds, QUICK_SECONDS))
        return limits._replace(memory=min(limits.memory, QUICK_MEMORY), seconds=seconds)

    def policies_within(self, limits: Limits) -> dict[str, PolicyTable]:
        """Return each decision's rules. Their probabilities and values are left out if they would pass `limits`."""
        return self._valued(choice_tables(self.problem, self.strategy), limits)

    def _valued(self, tables: dict[str, PolicyTable], limits: Limits) -> dict[str, PolicyTable]:
        valued = unless_refused(with_values, tables, self.problem.within(limits), self.strategy, self._total_outcome)
        return self._with_ranges(valued or tables)

    @property
    def warnings(self) -> list[str]:
        """Signs that the model may not say what its author meant."""
        return self.problem.warnings

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence solve`."""
        content = self.figures_json()
        if self.is_underway:
            content |= {"next_move": self.next_move and self.next_move.to_dict(), "implied": list(self.implied)}
        content["form"] = "flowchart" if self.flowchart else "graph" if self.strategy.graph else "tables"
        if self.accuracy:
            content["accuracy"] = self.accuracy.to_dict()
        if self.flowchart:
            content["flowchart"] = self.flowchart.to_dict()
        notes = list(self.problem.diagram.model.notes)
        return content | {"policies": self._policies_json(), "notes": notes, "warnings": self.warnings}

    def figures_json(self) -> JsonObject:
        """Return the part of the JSON that says what the strategy is worth, and how surely."""
        diagram, objective = self.problem.diagram, self.problem.objective
        content: JsonObject = {"expected_utility": self.expected_utility}
        if not objective.is_linear:
            content |= {"certain_equivalent": self.value, "risk_tolerance": objective.risk_tolerance}
        if self.problem.goal:
            content |= self._goal_json()
        return content | {
            "unit": diagram.model.unit,
            "guarantee": self.guarantee,
            "upper_bound": None if self.outcome.is_approximate else self.upper_bound,
            "gap": self.gap,
            "error": self.error,
            "cut_short": self.cut_short,
            "memory": diagram.memory,
            "criteria": self.criteria,
            "errors": self.mean_errors,
        }

    def _goal_json(self) -> JsonObject:
        maximized = self.problem.goal.maximizes
        return {
            "objective": self.value,
            "maximized": maximized.text if maximized else None,
            "requirements": [priced_json(*each) for each in zip(self.requirements, self.prices.each)],
            "price": self.price,
            "best_expected_utility": self.prices.best_expected_utility,
        }

    def _policies_json(self) -> JsonObject:
        policies: JsonObject = {}
        room = RULES_IN_ALL
        for name, table in self.policies.items():
            count = min(RULES_PER_DECISION, room, table.rule_count)
            policies[name] = table.to_dict(count)
            room = max(room - count * (1 + len(table.decision.states) // OPTIONS_PER_RULE), 0)
        return policies

    def __repr__(self) -> str:
        return f"Solution(value={self.value!r}, guarantee={self.guarantee!r})"


def whole_strategy(problem: Problem, strategy: Strategy) -> Strategy:
    """Return `strategy` with the fixed decisions, and with the names of the states that it refers to."""
    states = {name: node.states for name, node in problem.diagram.nodes.items()}
    return evolve(problem.conditions.with_fixed(regridded(strategy, problem.diagram)), states=states)


def who_is_forbidden(problem: Problem, partial: Strategy) -> str:
    """Return what to blame for a forbidden outcome, in words."""
    return "the given choices" if problem.conditions.fixed or partial.decisions else "every strategy"
