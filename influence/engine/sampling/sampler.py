"""Drawing histories of a network, parents first. Evidence steers the draws, and weights each history."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from attrs import evolve

from influence.engine.contraction import log_of
from influence.engine.sampling.explanations import STARTS, Explanations, ExplanationSearch
from influence.engine.sampling.histories import Histories, table_rows
from influence.engine.sampling.steering import Steering, mixed
from influence.model.budget import costs
from influence.model.budget.clock import GRACE_SECONDS
from influence.model.budget.limits import Limits
from influence.model.errors import listed
from influence.model.network import EVIDENCE, Network, StateFunction
from influence.model.nodes import CHANCE, DECISION
from influence.model.strategy import FIRST_OPTION, Policy

STEERING = -1  # the key in `Histories` of the log-weights that make up for steered draws
CHUNK = 2**14  # histories whose arrays stay in the processor's cache
FEWEST_HISTORIES, MOST_HISTORIES = 500, 10**6

# The search for rival explanations of the evidence
SEARCH_SHARE = 0.1  # of the time limit
UNDERRATED = 10  # times the mean weight: an explanation that would weigh more is drawn too seldom
MOST_PROPOSALS = 8
LEAST_GAIN = 2  # the factor by which a proposal must lower the variance, as it makes every draw slower
FEW_STATES = 64  # a variable with more is steered only if the memory allows


class ForwardSampler:
    """Draws the variables at `positions`, which hold all of their own ancestors. Its draws are the same in every run.

    It is refused if their tables do not fit the limits.
    """

    def __init__(self, network: Network, positions: Sequence[int], limits: Limits) -> None:
        self.positions = sorted(positions)
        self.random = np.random.default_rng(0)
        kinds = {position: network.variables[position].kind for position in self.positions}
        sources = {position: network.variables[position].table for position in self.positions}
        functions = {at: table for at, table in sources.items() if isinstance(table, StateFunction)}
        cells = {
            at: network.cells(network.parents[at] if at in functions else network.families[at])
            for at in self.positions
            if kinds[at] != DECISION
        }
        self.memory = _require_room_for(network, cells, limits)
        variables = network.variables.copy()
        for position in cells.keys() - functions.keys():
            variables[position] = variables[position]._replace(table=np.asarray(variables[position].built(), order="C"))
        self.network = evolve(network, variables=variables)
        # For a variable whose parents determine its state, the table holds that state.
        self.tables = {
            at: functions[at].positions().ravel() if at in functions else self.network.table(at) for at in cells
        }
        self._evidence = [position for position in self.positions if kinds[position] == EVIDENCE]
        self._drawn = [at for at in self.positions if kinds[at] in (CHANCE, DECISION) and network.sizes[at] > 1]
        uncertain = {at: self.tables[at] for at in self._drawn if kinds[at] == CHANCE and at not in functions}
        self._cumulative = {position: _cumulative(table) for position, table in uncertain.items()}
        room = (limits.memory - self.memory) / 2
        most_states = max(FEW_STATES, room / (costs.BYTES_PER_STEERED_STATE * STARTS * MOST_PROPOSALS))
        self._steering = Steering(self.network, uncertain, most_states)
        search = ExplanationSearch(self.network, most_states)
        self._explanations = self._steer_towards_rivals(search, limits.seconds, room) if search.free else None
        self.memory += self._steering.memory

    def _steer_towards_rivals(self, search: ExplanationSearch, time_limit: float, room: float) -> Explanations:
        """Return the likely explanations of the evidence, after trying a proposal for each that is drawn too seldom."""
        pilot = self._pilot()
        log_mean_weight = np.logaddexp.reduce(self.log_weights(pilot, STARTS)) - math.log(STARTS)
        explanations = search.run(pilot, max(SEARCH_SHARE * time_limit, GRACE_SECONDS / 2))
        most_proposals = min(room / self._steering.memory, MOST_PROPOSALS) if self._steering.guides else 1
        is_underrated = np.ones(len(explanations.shares), bool)
        for _ in range(1, int(most_proposals)):
            log_weights = self._log_weights_if_drawn(explanations)
            is_underrated &= log_weights > log_mean_weight + math.log(UNDERRATED)
            if not is_underrated.any():
                break
            # Each adds its share times its weight to the variance.
            worst = int(np.where(is_underrated, log_weights + np.log(explanations.shares), -np.inf).argmax())
            is_underrated[worst] = False
            self._try_proposal(explanations.states_in(worst))
        return explanations

    def _try_proposal(self, explanation: Mapping[int, int]) -> None:
        """Add a proposal if a pilot with it shows that the mean square of the weights falls by enough to pay for it."""
        before = self._steering
        self._steering = before.with_proposal(explanation)
        pilot = self._pilot()
        weights = self.log_weights(pilot, STARTS)
        without = self.log_weights(pilot | {STEERING: before.log_weights(pilot, STARTS)}, STARTS)
        if np.logaddexp.reduce(weights + without) <= np.logaddexp.reduce(2 * weights) + math.log(LEAST_GAIN):
            self._steering = before

    def _pilot(self) -> Histories:
        return self.histories(STARTS, dict.fromkeys(self.network.decisions, FIRST_OPTION))

    def _log_weights_if_drawn(self, explanations: Explanations) -> np.ndarray:
        histories, count = explanations.histories, len(explanations.shares)
        return self.log_weights(histories | {STEERING: self._steering.log_weights(histories, count)}, count)

    def missed_share(self, log_weights: np.ndarray) -> float:
        """Return the share of the posterior that a sample with these weights may lack, with nothing in it to show that.

        That is the heaviest history's share or, if it is more, the most that some explanations hold together while
        each would weigh still more than that, so that not even one of them is expected in the sample.
        """
        log_total = np.logaddexp.reduce(log_weights)
        heaviest = math.exp(log_weights.max() - log_total)
        if self._explanations is None:
            return heaviest
        if_drawn = np.exp(np.minimum(self._log_weights_if_drawn(self._explanations) - log_total, 0))
        order = np.argsort(-if_drawn)
        return float(np.minimum(if_drawn[order], self._explanations.shares[order].cumsum()).max(initial=heaviest))

    def seconds_for(self, positions: Sequence[int], count: float) -> float:
        """Return what it takes to draw or look up these variables in so many histories."""
        network, steering, passes = self.network, self._steering, 0
        for position in positions:
            inputs = network.parents[position] if position in self.tables else ()
            passes += 2 + len(inputs) + 4 * (network.sizes[position] - 1).bit_length()
            if guides := steering.guides.get(position):
                passes += sum(2 + len(guide.inputs) for guide in guides)
                passes += 4 * network.sizes[position] * (1 + len(guides)) * steering.proposals
        return passes * (costs.SECONDS_PER_SAMPLING_PASS + costs.SECONDS_PER_SAMPLED_CELL * count)

    def affordable_count(self, limits: Limits) -> int:
        """Return how many histories can be drawn and weighed within the limits, but no fewer than an estimate needs."""
        in_time = CHUNK * limits.seconds / self.seconds_for(self.positions, CHUNK) if self.positions else math.inf
        in_memory = limits.memory / costs.BYTES_PER_WORKING_HISTORY
        return int(max(min(in_time, in_memory, MOST_HISTORIES), FEWEST_HISTORIES))

    def chunks(self, count: int, policies: Mapping[int, Policy], limits: Limits) -> Iterator[tuple[int, Histories]]:
        """Yield `count` histories in chunks that fit in memory, each with its length."""
        room = (limits.memory - self.memory) / self.bytes_per_history
        size = int(min(CHUNK, max(room, FEWEST_HISTORIES)))
        for start in range(0, count, size):
            length = min(size, count - start)
            yield length, self.histories(length, policies)

    @property
    def bytes_per_history(self) -> int:
        sizes, steering = self.network.sizes, self._steering
        stored = sum(np.min_scalar_type(sizes[position]).itemsize for position in self._drawn)
        steered = steering.proposals * max((sizes[position] for position in steering.guides), default=0)
        return stored + costs.BYTES_PER_WORKING_HISTORY + costs.BYTES_PER_STEERED_STATE * steered

    def histories(self, count: int, policies: Mapping[int, Policy], exploration: float = 0) -> Histories:
        """Return `count` histories. In the share `exploration` of them, each decision is taken at random."""
        steering, histories = self._steering, Histories()
        followed = self.random.integers(steering.proposals, size=count)
        log_weights = np.zeros((steering.proposals, count))
        for position in self._drawn:
            if position in steering.guides:
                histories[position], own = steering.draw(position, histories, followed, self.random.random(count))
                log_weights += own
                continue
            states = self.draw(position, histories, count, policies)
            if exploration and position in policies:
                at_random = self.random.integers(self.network.sizes[position], size=count, dtype=states.dtype)
                states = np.where(self.random.random(count) < exploration, at_random, states)
            histories[position] = states
        return histories | {STEERING: mixed(log_weights)}

    def draw(self, position: int, histories: Histories, count: int, policies: Mapping[int, Policy]) -> np.ndarray:
        """Return a variable's state in each history. Histories along a leading axis share their random numbers."""
        size = self.network.sizes[position]
        if position in policies:
            policy = policies[position]
            inputs = [self.network.index[name] for name in policy.inputs]
            return policy.choices.take(self.rows(inputs, histories, count)).astype(np.min_scalar_type(size))
        if position not in self._cumulative:
            return self.entries(position, histories, count).astype(np.min_scalar_type(size))
        first = self.rows(self.network.parents[position], histories, count) * size
        cumulative, uniform = self._cumulative[position], self.random.random(count)
        if size == 2:
            return (cumulative.take(first) <= uniform).view(np.uint8)
        # A binary search in each history's own row, for the first state whose cumulative probability is greater.
        states = np.zeros_like(first)
        for power in reversed(range((size - 1).bit_length())):
            tried = np.minimum(states + (2**power - 1), size - 1)
            states += 2**power * (cumulative.take(first + tried) <= uniform)
        return states.astype(np.min_scalar_type(size))

    def rows(self, variables: Sequence[int], histories: Histories, count: int) -> np.ndarray:
        """Return each history's position in a flattened table over `variables`."""
        return table_rows(self.network, variables, histories, count)

    def entries(self, position: int, histories: Histories, count: int) -> np.ndarray:
        """Return a utility, the likelihood of a piece of evidence or a function's state, in each history."""
        return self.tables[position].take(self.rows(self.network.parents[position], histories, count))

    def log_weights(self, histories: Histories, count: int) -> np.ndarray:
        """Return the logarithm of each history's weight, whose mean is the probability of the evidence."""
        return sum((log_of(self.entries(each, histories, count)) for each in self._evidence), histories[STEERING])


def _require_room_for(network: Network, cells: Mapping[int, int], limits: Limits) -> int:
    """Return the bytes that tables of so many `cells` take to be sampled, or refuse them."""
    memory = costs.BYTES_PER_SAMPLED_TABLE_CELL * sum(cells.values())
    memory += costs.BYTES_PER_BUILT_CELL * max(cells.values(), default=0)
    seconds = costs.SECONDS_PER_BUILT_CELL * sum(cells.values())
    ample = limits.with_seconds(max(limits.seconds, GRACE_SECONDS))
    if not ample.allows(memory, seconds):
        largest = max(cells, key=cells.__getitem__)
        family = network.families[largest]
        owner, *names = network.printable_names([largest, *family])
        detail = f"Its largest table has {network.cells(family):.3g} cells, over {listed(names)}, for {owner}"
        ample.require("even a simulation", memory, seconds, ["merge states", "remove arcs"], detail)
    return memory


def _cumulative(table: np.ndarray) -> np.ndarray:
    """Return each row's running sums. They end in exactly 1, so that no state of probability 0 is ever drawn."""
    sums = np.cumsum(table, -1, dtype=float)
    return np.divide(sums, sums[..., -1:], out=np.ones(sums.shape), where=sums[..., -1:] > 0)
