"""What is taken as given in a question: fixed decisions and evidence."""

from collections.abc import Collection, Mapping

import numpy as np
from attrs import evolve, field, frozen

from influence.engine.transforms import follow, observe
from influence.engine.workups.following import with_tests_done
from influence.model.continuous.intervals import Intervals, ValueRange
from influence.model.diagram import Diagram
from influence.model.errors import ImpossibleEvidenceError, InfluenceError, listed
from influence.model.graph import children_of, reachable
from influence.model.network import Network
from influence.model.remedies import Ask, Use
from influence.model.strategy import NO_STRATEGY, Policy, Strategy


@frozen(eq=False)
class Conditions:
    """`fixed` holds the position of each forced option, and `observed` that of each known state.

    Each of the `likelihoods` is scaled so that its largest weight is 1; `log_scale` is what that took out.
    `ranges` is the evidence that was given in numbers. Once there are states to say it in, it is among the others too.
    """

    fixed: Mapping[str, int] = field(factory=dict)
    observed: Mapping[str, int] = field(factory=dict)
    likelihoods: Mapping[str, np.ndarray] = field(factory=dict)
    log_scale: float = 0.0
    ranges: Mapping[str, ValueRange] = field(factory=dict)

    @property
    def evidence(self) -> tuple[str, ...]:
        """The nodes that have evidence of either kind. That on a decision says what the strategy chose."""
        return (*self.observed, *self.likelihoods)

    @property
    def known(self) -> dict[str, int]:
        """The nodes whose state is certain, with its position."""
        return {**self.observed, **self.fixed}

    def weights(self, name: str, size: int) -> np.ndarray:
        """Return the evidence on a node as a weight for each of its states, which are all 1 if there is none."""
        if name in self.observed:
            return (np.arange(size) == self.observed[name]).astype(float)
        return np.broadcast_to(self.likelihoods.get(name, 1.0), size)

    def fixing(self, decision: str, option: int) -> "Conditions":
        return evolve(self, fixed={**self.fixed, decision: option})

    def observing(self, name: str, state: int) -> "Conditions":
        return evolve(self, observed={**self.observed, name: state})

    def without_evidence(self) -> "Conditions":
        return Conditions(self.fixed)

    def without_evidence_on(self, names: Collection[str]) -> "Conditions":
        """Return the conditions with no evidence of any kind on these nodes."""
        observed = {name: state for name, state in self.observed.items() if name not in names}
        likelihoods = {name: weights for name, weights in self.likelihoods.items() if name not in names}
        ranges = {name: given for name, given in self.ranges.items() if name not in names}
        return evolve(self, observed=observed, likelihoods=likelihoods, ranges=ranges)

    def with_range(self, name: str, given: ValueRange) -> "Conditions":
        return evolve(self, ranges={**self.ranges, name: given})

    def off_intervals(self) -> "Conditions":
        """Return the conditions with their `ranges` no longer said in states."""
        return evolve(self.without_evidence_on(self.ranges), ranges=self.ranges)

    def on_intervals(self, diagram: Diagram) -> "Conditions":
        """Return the conditions with each of their `ranges` said in the diagram's states, where it has those."""
        if not self.ranges:
            return self
        observed, likelihoods = dict(self.observed), dict(self.likelihoods)
        for name, given in self.ranges.items():
            node = diagram.nodes[name]
            if isinstance(node.states, Intervals) and given.is_point:
                observed[name] = int(node.states.locate(given.low))
            elif node.numbers is not None:
                likelihoods[name] = given.holds(node.numbers).astype(float)
                if not likelihoods[name].any():
                    raise ImpossibleEvidenceError(f"{given.text(name)} has probability zero, or too little to tell")
        return evolve(self, observed=observed, likelihoods=likelihoods)

    def with_fixed(self, strategy: Strategy) -> Strategy:
        """Return `strategy` with the fixed options in place of its own policies for those decisions."""
        if not self.fixed:
            return strategy
        return strategy.overridden(Strategy({name: Policy((), np.array(at)) for name, at in self.fixed.items()}))

    def applied(self, network: Network, strategy: Strategy = NO_STRATEGY, in_hindsight: bool = False) -> Network:
        """Return `network` following `strategy` and the fixed decisions, with the evidence entered.

        A test whose result is given counts as done from the start, unless the evidence comes only `in_hindsight`.
        """
        if strategy is NO_STRATEGY and not (self.fixed or self.observed or self.likelihoods):
            return network
        if not in_hindsight:
            network = with_tests_done(network, self.observed)
            if strategy.flowchart:
                strategy = evolve(strategy, flowchart=strategy.flowchart.given(self.known))
        return observe(follow(network, self.with_fixed(strategy)), self.known, self.likelihoods)

    def moved(self, old: Diagram, new: Diagram) -> "Conditions":
        """Return the same conditions for the same model at other parameter values, where states may have moved."""

        def moved_positions(positions: Mapping[str, int]) -> dict[str, int]:
            return {name: new.node(name).position(old.nodes[name].states[at]) for name, at in positions.items()}

        for name in self.likelihoods.keys() - self.ranges.keys():
            if new.node(name).states != old.nodes[name].states:
                raise InfluenceError(f"the likelihood of {name} no longer fits, as these values change its states")
        stated = self.off_intervals() if self.ranges else self
        moved = evolve(stated, fixed=moved_positions(stated.fixed), observed=moved_positions(stated.observed))
        return moved.on_intervals(new)

    def open_parents(self, diagram: Diagram) -> dict[str, tuple[str, ...]]:
        """Return each node's parents, but none for a fixed decision, which nothing can influence."""
        return diagram.parents | dict.fromkeys(self.fixed, ())

    def require_early_evidence(self, diagram: Diagram, given: Strategy = NO_STRATEGY) -> None:
        """Refuse evidence that an open decision influences, unless the `given` strategy leaves nothing to optimise."""
        if not self.evidence or given.decisions.union(self.fixed).issuperset(diagram.decisions):
            return
        parents = self.open_parents(diagram)
        causes = reachable(parents, self.evidence)
        for decision in diagram.decisions:
            if decision in causes and decision not in self.fixed:
                influenced = reachable(children_of(parents), [decision])
                names = listed(name for name in self.evidence if name in influenced)
                raise InfluenceError(
                    f"{names} cannot be known before every decision, as {decision} influences it",
                    remedies=[Use("fix", "OPTION", name=decision), Ask("query")],
                )


NO_CONDITIONS = Conditions()
