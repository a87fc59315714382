"""An inspection as a problem: the general engine answers it on a small network that is computed on counts."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
from attrs import evolve, field, frozen

from influence.engine import (
    Change,
    Conditions,
    Draws,
    InformationArcs,
    InformedOptimum,
    Outcome,
    Payoffs,
    Problem,
    Segment,
    Settings,
    StagedAdvice,
    StrategyDiff,
    network_value,
    optimise,
    with_information,
)
from influence.inspection.counts_diff import CountsStrategyDiff, verdict_changes
from influence.inspection.counts_payoffs import CountsPayoffs
from influence.inspection.counts_segment import CountsSegment
from influence.inspection.held.averaged_lot import AveragedLot
from influence.inspection.lots.belief import require_room
from influence.inspection.lots.lot import Lot
from influence.inspection.lots.outcomes import outcomes
from influence.inspection.lots.perfect_information import informed_value
from influence.inspection.lots.single_sample import SingleSample, best_verdicts, posteriors_by_count
from influence.inspection.plans.adviser import Adviser
from influence.model.binding.linearity import is_linear_in
from influence.model.budget import costs
from influence.model.budget.limits import Limits, unless_refused
from influence.model.diagram import Diagram, Model
from influence.model.errors import ImpossibleEvidenceError
from influence.model.network import EVIDENCE, Network, Variable
from influence.model.nodes import CHANCE, DECISION, UTILITY, Node
from influence.model.specification.inspection import DEFECTIVE, DRAWN, FOUND, PAYOFF, SAMPLING, VERDICT
from influence.model.strategy import NO_STRATEGY, Policy, Strategy


@frozen(eq=False)
class CountsProblem(Problem):
    """An inspection. Its networks have `defective` summed out, with the evidence on it taken into the prior."""

    inherited_prior: np.ndarray | None = field(default=None, kw_only=True)

    strategy_noun: ClassVar[str] = "single-sample plan"
    has_stages: ClassVar[bool] = True

    @classmethod
    def require_room(cls, model: Model, settings: Settings, limits: Limits) -> None:
        require_room(model, settings, limits)

    def at(self, values: Settings) -> Self:
        """Return the same problem at other parameter values, keeping the prior if they leave it as it is."""
        moved = super().at(values)
        old, new = self.diagram.values, moved.diagram.values
        prior_parameters = ("lot_size", *moved.diagram.nodes[DEFECTIVE].parameters)
        is_same = all(old.get(name) == new[name] for name in prior_parameters)
        return evolve(moved, inherited_prior=self._prior if is_same else None)

    @cached_property
    def _prior(self) -> np.ndarray:
        if self.inherited_prior is not None:
            return self.inherited_prior
        return self.diagram.tables(self.diagram.nodes[DEFECTIVE])

    @cached_property
    def _weighted_prior(self) -> np.ndarray:
        return self._prior * self._weights(DEFECTIVE)

    def _weights(self, name: str) -> np.ndarray:
        return self.conditions.weights(name, len(self.diagram.nodes[name].states))

    @property
    def lot_evidence(self) -> float:
        """The probability of the evidence on `defective`."""
        return float(self._weighted_prior.sum())

    @cached_property
    def lot(self) -> Lot:
        """The lot, with the evidence on `defective` taken into its prior."""
        if not (total := self.lot_evidence):
            raise ImpossibleEvidenceError.plain()
        most = len(self.diagram.nodes[DRAWN].states) - 1
        return Lot(self.diagram, self._weighted_prior / total, most, self.limits, self.objective)

    def drawn_under(self, strategy: Strategy) -> int | None:
        """Return the sample size, if `strategy` or a fixed option settles it."""
        policy = self.conditions.with_fixed(strategy).policy_tables().get(DRAWN)
        return None if policy is None else int(policy.choices.item())

    def network(self, strategy: Strategy = NO_STRATEGY) -> Network:
        return self._conditioned(Network.of(self._variables()), strategy)

    def _conditioned(self, network: Network, strategy: Strategy) -> Network:
        """Apply the conditions to a network on counts, whose prior has the evidence on the lot in it already."""
        fixed, observed = self.conditions.fixed, self.conditions.observed
        if DRAWN in fixed and not self._weights(FOUND)[: fixed[DRAWN] + 1].any():
            raise ImpossibleEvidenceError(f"the evidence is impossible: more are found than the {fixed[DRAWN]} drawn")
        observed = {name: state for name, state in observed.items() if name in network.index}
        likelihoods = {name: each for name, each in self.conditions.likelihoods.items() if name != DEFECTIVE}
        return Conditions(fixed, observed, likelihoods).applied(network, strategy)

    def _variables(self) -> Iterator[Variable]:
        """Yield the variables of the network on counts."""
        lot = self.lot
        if DEFECTIVE in self.conditions.evidence:
            yield Variable("\0evidence on the lot", EVIDENCE, 1, (), np.array([self.lot_evidence]))
        yield Variable(DRAWN, DECISION, lot.most + 1)
        yield Variable(FOUND, CHANCE, lot.most + 1, (DRAWN,), lot.chance)
        yield Variable(VERDICT, DECISION, len(lot.verdicts), (DRAWN, FOUND))
        yield Variable(SAMPLING, UTILITY, 1, (DRAWN,), -lot.single_costs)
        forbids = self.diagram.nodes[PAYOFF].forbids
        yield Variable(PAYOFF, UTILITY, 1, (VERDICT, DRAWN, FOUND), lambda: lot.payoffs, forbids)

    def query_network(self, strategy: Strategy, names: Sequence[str], joint: bool) -> Network:
        """Return the network with `defective` put back. Its large arc from `found` is there only if it is needed."""
        lot, size, drawn = self.lot, len(self.lot.prior), self.drawn_under(strategy)
        is_linked = (joint and len(names) > 1) or VERDICT in self.conditions.evidence
        if drawn is not None and DEFECTIVE in names and is_linked:
            defective = Variable(DEFECTIVE, CHANCE, size, (FOUND,), partial(posteriors_by_count, lot, drawn))
        elif drawn is not None and FOUND in self.conditions.evidence:
            defective = Variable(DEFECTIVE, CHANCE, size, (), partial(lot.posterior, drawn, self._weights(FOUND)))
        else:
            defective = Variable(DEFECTIVE, CHANCE, size, (), lot.prior)
        return self._conditioned(Network.of([*self._variables(), defective]), strategy)

    def optimum(self, partial: Strategy = NO_STRATEGY) -> Outcome:
        """Optimise the verdicts on the counts where that is possible, and leave only `drawn` to the engine.

        Near a switching point the engine would settle its close call on every count, and only `drawn` needs that.
        """
        self.conditions.require_early_evidence(self.diagram, partial)
        fixed = self.conditions.fixed
        if partial.decisions or not self._has_free_verdicts:
            return optimise(self.network(partial), self.limits, self.objective)
        drawn = fixed.get(DRAWN)
        sizes = range(self.lot.most + 1) if drawn is None else range(drawn, drawn + 1)
        values, verdicts = best_verdicts(self.lot, sizes)
        sampling = [each for each in self._variables() if each.name in (DRAWN, SAMPLING)]
        network = Network.of([*sampling, Variable(PAYOFF, UTILITY, 1, (DRAWN,), values)])
        outcome = optimise(Conditions(fixed).applied(network), self.limits)
        policy = Policy((DRAWN, FOUND), verdicts) if drawn is None else Policy((FOUND,), verdicts[drawn])
        return outcome.joined_with(Strategy({VERDICT: policy}))

    @property
    def _has_free_verdicts(self) -> bool:
        """Whether there are counts, each of which simply takes the verdict that pays most."""
        is_plain = VERDICT not in self.conditions.fixed and FOUND not in self.conditions.evidence
        return is_plain and not self.diagram.nodes[PAYOFF].forbids and self.lot.most > 0

    def segment_to(self, other: Self) -> Segment | None:
        self.conditions.require_early_evidence(self.diagram)
        if DRAWN in self.conditions.fixed or not self._has_free_verdicts:
            return None
        has_room = self.limits.allows(memory=self.lot.bytes_held + other.lot.bytes_held)
        return CountsSegment(self.lot, other.lot) if has_room else None

    def informed_optimum(self, arcs: InformationArcs) -> InformedOptimum:
        """Return the optimum with more observed. A rule for every known lot is valued without being listed."""
        before = next((decision for decision, seen in arcs.items() if DEFECTIVE in seen), None)
        if before is None:
            outcome = optimise(with_information(self.network(), arcs), self.limits, self.objective)
            return InformedOptimum(outcome.value, outcome.upper_bound, outcome)
        fixed, uninformed = self.conditions.fixed, self.optimum().value
        weights = self._weights(FOUND) if FOUND in self.conditions.evidence else None
        value = informed_value(self.lot, before == DRAWN, fixed.get(DRAWN), fixed.get(VERDICT), weights)
        if not self.lot.exceeds(value, uninformed):
            value = uninformed
        return InformedOptimum(value, value, None)

    def best_on_average(self, draws: Draws) -> Strategy | None:
        """Return the best strategy when the draw is unknown, by summing it out like the lot."""
        seconds_per_draw = (
            costs.SECONDS_PER_REDRAWN_LOT
            + costs.SECONDS_PER_REDRAWN_COUNT * self.lot.chance.size
            + costs.SECONDS_PER_REDRAWN_UNIT * len(self.lot.prior)
        )
        draw_count = len(next(iter(draws.values())))
        if not self.limits.allows(seconds=seconds_per_draw * draw_count):
            return None
        problems = (self.at({name: float(value) for name, value in zip(draws, row)}) for row in zip(*draws.values()))
        mean = AveragedLot.of(self.lot, ((each.lot_evidence, each.lot) for each in problems))
        tables = {FOUND: mean.chance, PAYOFF: mean.payoffs, SAMPLING: -mean.single_costs}
        network = Network.of(each._replace(table=tables.get(each.name, each.table)) for each in self._variables())
        outcome = optimise(self._conditioned(network, NO_STRATEGY), self.limits)
        return self.conditions.with_fixed(outcome.strategy) if outcome.value > -np.inf else None

    def sample_under(self, strategy: Strategy) -> SingleSample:
        """Return the sample that a whole strategy takes, with its verdicts."""
        return self._sample_of(self.lot, strategy)

    def _sample_of(self, lot: Lot, strategy: Strategy) -> SingleSample:
        drawn = self.drawn_under(strategy)
        policy = self.conditions.with_fixed(strategy).policy_tables()[VERDICT]
        assert drawn is not None
        states = {DRAWN: np.array(drawn), FOUND: np.arange(drawn + 1)}
        # An input that is known has shrunk to one state.
        at = [np.minimum(states[name], size - 1) for name, size in zip(policy.inputs, policy.choices.shape)]
        weights = self._weights(FOUND)[: drawn + 1]
        verdicts = np.broadcast_to(policy.choices[*at], drawn + 1).astype(int)
        return SingleSample(drawn, verdicts, weights, weights * lot.chance[drawn, : drawn + 1])

    def value_of(self, strategy: Strategy) -> float:
        return self._value_on(self.lot, strategy)

    def _value_on(self, lot: Lot, strategy: Strategy) -> float:
        drawn, verdicts, _, chances = self._sample_of(lot, strategy)
        if not chances.any():
            return network_value(self.network(strategy), self.limits, self.objective)  # which names the fault
        payoffs = lot.payoffs_at(np.s_[drawn, : drawn + 1])[verdicts, np.arange(drawn + 1)]
        return float(lot.average(chances, payoffs) - lot.single_costs[drawn])

    def batch_values(self, strategy: Strategy) -> np.ndarray:
        """Value a small sample on tables of half the reach, as many a point of a sweep is asked nothing else."""
        drawn = self.drawn_under(strategy)
        assert drawn is not None
        return np.array([self._value_on(self._half_lot if drawn <= self.lot.most // 2 else self.lot, strategy)])

    @cached_property
    def _half_lot(self) -> Lot:
        return evolve(self.lot, most=self.lot.most // 2)

    def criteria(self, strategy: Strategy) -> dict[str, float]:
        return {}

    def payoffs(self, strategy: Strategy) -> Payoffs:
        """Return how a whole strategy can turn out. The networks cannot tell, as they hold only mean payoffs."""
        drawn, verdicts, weights, _ = self.sample_under(strategy)
        return CountsPayoffs(self.lot, drawn, outcomes(self.lot, drawn, verdicts, weights))

    def strategy_diff(self, strategy: Strategy, other: Strategy, other_diagram: Diagram) -> StrategyDiff:
        sample = self.sample_under(strategy)
        if (drawn := self.drawn_under(other)) != sample.drawn:
            return CountsStrategyDiff([Change(DRAWN, {}, str(sample.drawn), str(drawn))])
        return CountsStrategyDiff(verdict_changes(sample, self.sample_under(other), self.lot.verdicts))

    def staged_advice(self) -> StagedAdvice | None:
        """Return the best sequential plan's next step, before any draw or once both counts are known."""
        drawn, found = self.conditions.fixed.get(DRAWN), self.conditions.observed.get(FOUND)
        if drawn is None and FOUND not in self.conditions.evidence:
            drawn, found = 0, 0
        if drawn is None or found is None or VERDICT in self.conditions.known or not self.objective.is_linear:
            return None
        advice = unless_refused(lambda: Adviser(self.lot, None, None).advise(drawn, found))
        return None if advice is None else StagedAdvice(drawn, found, advice.action, advice.draw_next)

    def is_linear_in(self, names: Collection[str]) -> bool:
        return self.objective.is_linear and is_linear_in(self.diagram, self.settings, names)

    def uses_table_of(self, node: Node) -> bool:
        return node.name == DEFECTIVE
