"""Risk profiles: the distribution of the total utility under each strategy, and where its mean comes from."""

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from attrs import Factory, frozen

from influence.analysis.batch.pacing import with_time_shared
from influence.analysis.batch.runner import Runner
from influence.analysis.risk.total_utility import UtilityDistribution, utility_distribution
from influence.analysis.strategies.advice import first_decision, guarantee, require_utilities
from influence.analysis.subject.costs import has_only_costs
from influence.analysis.subject.courses import StrategyCourse, Subject
from influence.analysis.subject.spread import ParameterSpread
from influence.engine import Contributions, PayoffScenario, Problem
from influence.model.budget.limits import unless_refused
from influence.model.display import Displayed
from influence.model.errors import InfluenceError, UnattainableError
from influence.model.json_types import JsonObject, quantiles_json
from influence.model.nodes import UTILITY, Node
from influence.model.strategy import Strategy
from influence.results.requirements import attainment_json
from influence.results.solution import Solution

QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
MOST_OPTIONS = 12  # more curves than these could not be told apart


class UtilityShare(NamedTuple):
    """A utility node's mean, a repeated one's over all periods. `share` is of the sum of the absolute means."""

    node: str
    label: str
    mean: float
    share: float


class UtilitySources(NamedTuple):
    """Where the expected total comes from: by utility node, and by the scenarios that contribute most."""

    shares: list[UtilityShare]
    scenarios: list[PayoffScenario]

    @classmethod
    def of(cls, problem: Problem, contributions: Contributions) -> "UtilitySources":
        """Give each utility node's mean its label and its share."""
        labels = {node.declared_name: node.label for node in problem.diagram.of_kind(UTILITY)}
        absolute_sum = sum(abs(mean) for mean in contributions.means.values())
        shares = []
        for name, mean in contributions.means.items():
            share = abs(mean) / absolute_sum if absolute_sum else 0.0
            shares.append(UtilityShare(name, labels[name] or name, mean + 0.0, share))  # + 0.0 turns -0.0 into 0.0
        return cls(shares, contributions.scenarios)


class RiskProfile(NamedTuple):
    """The `outcomes` of one strategy. It has no `solution` if it is a plan, and no `sources` if they were not found."""

    name: str
    solution: Solution | None
    outcomes: UtilityDistribution
    tail: float
    sources: UtilitySources | None = None

    @classmethod
    def of(cls, name: str, solution: Solution, tail: float) -> "RiskProfile":
        """Work out the profile of the solution's strategy."""
        problem = solution.problem
        payoffs = problem.payoffs(solution.strategy)
        outcomes = utility_distribution(payoffs.network, problem.limits)
        contributions = unless_refused(payoffs.contributions)
        sources = UtilitySources.of(problem, contributions) if contributions else None
        return cls(name, solution, outcomes, tail, sources)

    @property
    def certain_equivalent(self) -> float | None:
        """The sure amount that is as good as the strategy, if there is a risk tolerance."""
        return self.solution.certain_equivalent if self.solution else None

    @property
    def cvar(self) -> float:
        """The conditional value at risk: the mean of the worst `tail` of the outcomes."""
        return self.outcomes.cvar(self.tail)

    def quantile(self, level: float) -> float:
        """Return the least total whose cumulative probability reaches `level`."""
        return self.outcomes.quantile(level)

    @property
    def quantiles(self) -> dict[float, float]:
        """The usual quantiles and that of the `tail`, by ascending level."""
        return {level: self.quantile(level) for level in sorted({*QUANTILES, self.tail})}

    @property
    def chance_of_loss(self) -> float:
        """The probability of a total below zero."""
        return self.outcomes.chance_below(0)

    @property
    def chance_of_loss_bounds(self) -> tuple[float, float]:
        """The least and the most that the chance of a loss can be, given how far binning may have moved an outcome."""
        outcomes = self.outcomes
        if outcomes.lowest >= 0 or outcomes.highest < 0:
            return self.chance_of_loss, self.chance_of_loss
        return outcomes.chance_below(-outcomes.error), outcomes.chance_below(outcomes.error)

    def to_dict(self) -> JsonObject:
        """Return the profile's part of the JSON."""
        outcomes, sources = self.outcomes, self.sources
        pairs = zip(outcomes.totals.tolist(), outcomes.probabilities.tolist())
        return {
            "name": self.name,
            "mean": outcomes.mean,
            "sd": outcomes.sd,
            "certain_equivalent": self.certain_equivalent,
            "lowest": outcomes.lowest,
            "highest": outcomes.highest,
            "tail": self.tail,
            "cvar": self.cvar,
            "quantiles": quantiles_json(self.quantiles),
            "requirements": [attainment_json(each) for each in self.solution.requirements] if self.solution else [],
            "chance_of_loss": self.chance_of_loss,
            "chance_of_loss_bounds": self.chance_of_loss_bounds,
            "binned": outcomes.error > 0,
            "error_bound": outcomes.error,
            "shares": [share._asdict() for share in sources.shares] if sources else None,
            "scenarios": [scenario._asdict() for scenario in sources.scenarios] if sources else None,
            "outcomes": [{"utility": total, "probability": probability} for total, probability in pairs],
        }


@frozen(eq=False, repr=False)
class Risk(Displayed):
    """The risk profiles of some strategies, as `influence.risk` returns them.

    Attributes:
        profiles: The profile of each given strategy and then the optimum's, each with its `outcomes` and `quantiles`.
        mean: The mean of the total utility in the first profile.
        sd: Its standard deviation.
        cvar: The mean of its worst outcomes, which make up the tail.
        optimum: The best strategy, or None if it is past the limits or the profiles are those of plans.
        options: The profile of the best strategy behind each option of the first decision, if they are few.
        subject: The plan or the recommended strategy, and those in use, if the profiles are theirs.
        spread: The draws of the uncertain parameters, if the profiles include their spread.
    """

    problem: Problem
    profiles: list[RiskProfile]
    optimum: Solution | None
    options: list[RiskProfile] = Factory(list)
    subject: Subject | None = None
    spread: ParameterSpread | None = None

    @classmethod
    def of(cls, problem: Problem, strategies: Mapping[str, Strategy] | None = None, tail: float = 0.05) -> "Risk":
        """Profile the named strategies and the optimum. Decisions that a strategy leaves out are optimised."""
        require_utilities(problem)
        _require_tail(tail)
        runner = Runner(problem.limits)
        strategies = strategies or {}
        given = [RiskProfile.of(name, Solution.of(problem, strategy), tail) for name, strategy in strategies.items()]
        try:
            best = unless_refused(_optimum_profile, problem, tail) if given else _optimum_profile(problem, tail)
        except UnattainableError:
            if not given:
                raise
            best = None
        if best is None:
            return cls(problem, given, None)
        options = unless_refused(option_profiles, problem, best, runner) or []
        return cls(problem, [*given, best], best.solution, options)

    @classmethod
    def of_subject(cls, subject: Subject, tail: float = 0.05, spread: ParameterSpread | None = None) -> "Risk":
        """Profile the subject's courses, at the stated values or else over the `spread` of the parameters."""
        _require_tail(tail)
        courses = subject.courses
        outcomes = spread.outcomes(courses) if spread else [course.outcomes(subject.problem) for course in courses]
        profiles = [RiskProfile(course.name, None, each, tail) for course, each in zip(courses, outcomes)]
        return cls(subject.problem, profiles, None, subject=subject, spread=spread)

    @property
    def mean(self) -> float:
        """The mean of the total utility in the first profile."""
        return self.profiles[0].outcomes.mean

    @property
    def sd(self) -> float:
        """The standard deviation of the total utility in the first profile."""
        return self.profiles[0].outcomes.sd

    @property
    def cvar(self) -> float:
        """The conditional value at risk in the first profile: the mean of the outcomes in its tail."""
        return self.profiles[0].cvar

    @property
    def gap(self) -> float:
        """The most by which any of the optimised strategies may fall short."""
        return max((profile.solution.gap for profile in self.profiles if profile.solution), default=0.0)

    @property
    def has_extremes(self) -> bool:
        """Whether the lowest and highest totals are exact. Draws, grids and plans leave out the rarest cases."""
        return self.spread is None and self.problem.error is None and all(profile.solution for profile in self.profiles)

    @property
    def straddles_zero(self) -> bool:
        """Whether some totals are losses and some are not. Otherwise the chance of a loss says nothing."""
        if has_only_costs(self.problem):
            return False
        distributions = [profile.outcomes for profile in (*self.profiles, *self.options)]
        return any(each.lowest < 0 for each in distributions) and any(each.highest >= 0 for each in distributions)

    def option_taken(self, profile: RiskProfile) -> RiskProfile | None:
        """Return the option whose strategy has the same outcomes as this profile, if exactly one has."""
        same = [option for option in self.options if option.outcomes.is_close_to(profile.outcomes)]
        return same[0] if len(same) == 1 else None

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence risk`."""
        first, *others = [profile.to_dict() for profile in self.profiles]
        options = [profile.to_dict() for profile in self.options]
        return {**guarantee(self.problem, self.gap), **first, "others": others, "options": options}

    def __repr__(self) -> str:
        return f"Risk(mean={self.mean!r}, sd={self.sd!r}, cvar={self.cvar!r})"


def _require_tail(tail: float) -> None:
    if not 0 < tail <= 1:
        raise InfluenceError(f"the tail is a probability above 0 and up to 1, such as 0.05, not {tail:g}")


def option_profiles(
    problem: Problem, best: RiskProfile, runner: Runner, spread: ParameterSpread | None = None
) -> list[RiskProfile]:
    """Return a profile for each allowed option of the first open decision, with the later ones at their best."""
    decision = first_decision(problem)
    if decision is None or len(decision.states) > MOST_OPTIONS:
        return []
    shared = with_time_shared(problem, 2 * len(decision.states)).quiet()
    find_profile = partial(_option_profile, shared, decision, best, spread)
    profiles = runner.map("the options", find_profile, range(len(decision.states)))
    return [profile for profile in profiles if profile]


def _option_profile(
    problem: Problem, decision: Node, best: RiskProfile, spread: ParameterSpread | None, option: int
) -> RiskProfile | None:
    own = best.solution.strategy.policies.get(decision.name) if best.solution else None
    if own is not None and (own.choices == option).all():  # solved apart, it might get a coarser grid
        return best._replace(name=decision.states[option])
    forced = problem.under(problem.conditions.fixing(decision.name, option))
    solution = Solution(forced, forced.optimum())
    if solution.value == -math.inf:
        return None
    course = StrategyCourse(decision.states[option], solution.strategy)
    outcomes = spread.outcomes([course])[0] if spread else course.outcomes(forced)
    return RiskProfile(course.name, solution, outcomes, best.tail)


def _optimum_profile(problem: Problem, tail: float) -> RiskProfile:
    best = Solution.of(problem)
    return RiskProfile.of("Optimum" if best.outcome.is_optimal else "Best found", best, tail)
