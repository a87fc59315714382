"""The keywords that every question about a model takes, and the problem that they make of a model."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TypedDict, Unpack

import numpy as np
from attrs import frozen

from influence.api.arguments.likelihoods import Labelled, Likelihood, combined, readings
from influence.api.arguments.limits import read_limits
from influence.api.arguments.ranges import is_in_numbers, range_as_typed, range_on, read_range
from influence.api.arguments.values import read_positive, read_rate
from influence.api.goals import whole_goal, without_requirements
from influence.api.models import ModelLike, load
from influence.api.problem_kinds import problem_kind
from influence.engine import EXPECTED_UTILITY, NO_CONDITIONS, Conditions, Objective, Problem
from influence.model.binding.room import require_room_to_bind
from influence.model.binding.scenario_nodes import select_scenario
from influence.model.budget.limits import Limits, ProgressCallback
from influence.model.diagram import Diagram, Model, bind
from influence.model.errors import InfluenceError, located
from influence.model.formula.numerals import show_number, spelt
from influence.model.formula.parsing import parse_cell
from influence.model.nodes import CHANCE, DECISION, UTILITY, Node
from influence.model.remedies import Ask, LeaveOut, Remedy, Use
from influence.model.specification.declarations import Range
from influence.model.specification.requirements import Goal
from influence.model.specification.specification import Memory, memory_named

ASSIGNMENTS = ("set", "fix", "given", "likelihood")  # the keywords that take names and values

Setting = float | str  # a number, a percentage or a formula
State = str | float | bool
Ends = tuple[float | None, float | None]  # of a range, with None for no end


class Scenario(TypedDict, total=False):
    """The keywords that every question about a model takes. They are named like the options of the command line.

    Attributes:
        set: New values for parameters, by name. A value is a number, a percentage or a formula.
        fix: The option that each of these decisions is forced to take.
        given: The state that each node is known to be in; for a number, a value or a range like ">1.5".
        likelihood: Uncertain evidence on chance nodes: a weight for each state, or a list of such readings.
        memory: What decisions remember, "perfect" or "limited", in place of the model's own.
        max_memory: The most memory to use, in bytes or like "2GB". By default, half of the machine's.
        time_limit: The most seconds to spend. By default, 120.
        tolerance: The error that continuous nodes may cause, as a share of the spread of the total. By default, 0.0001.
        ignore_require: Leave out the model's own requirements.
        progress: A function that is called with a description of the job and the share of it that is done.
    """

    set: Mapping[str, Setting] | Labelled | None
    fix: Mapping[str, State] | None
    given: Mapping[str, State | Ends] | None
    likelihood: Mapping[str, Likelihood] | None
    memory: Memory | None
    max_memory: float | str | None
    time_limit: float | None
    tolerance: float | str | None
    ignore_require: bool
    progress: ProgressCallback | None


@frozen
class CheckedScenario:
    """A scenario whose keywords have been read. Its names and states are checked when it meets a model."""

    settings: Mapping[str, Setting]
    fixed: Mapping[str, object]
    given: Mapping[str, object]
    likelihoods: Mapping[str, object]
    memory: Memory | None
    limits: Limits
    ignores_require: bool = False

    def pose(
        self,
        model: ModelLike,
        risk_tolerance: float | None = None,
        goal: Goal | None = None,
        in_hindsight: bool = False,
    ) -> Problem:
        """Return the problem that this scenario makes of a model.

        The model's requirements join the `goal`. A question that gives none cannot keep to them, and is refused.
        One that is asked `in_hindsight` may have evidence on a decision.
        """
        loaded = self.loaded(model)
        goal = whole_goal(loaded, goal, risk_tolerance)
        objective = _read_objective(risk_tolerance)
        kind = problem_kind(loaded)
        kind.require_room(loaded, self.settings, self.limits)
        diagram = self._diagram(loaded)
        if not objective.is_linear and not diagram.of_kind(UTILITY):
            cause = "this model has no utilities, so there is no risk to avoid"
            raise InfluenceError(cause, remedies=[LeaveOut("risk_tolerance")])
        if self.limits.tolerance is not None and not diagram.has_continuous_nodes:
            cause = "this model has no continuous nodes, so a tolerance would change nothing"
            raise InfluenceError(cause, remedies=[LeaveOut("tolerance")])
        problem = kind.posed(diagram, self.limits, self.settings, self._conditions(diagram, in_hindsight), objective)
        return problem.with_goal(goal)

    def loaded(self, model: ModelLike) -> Model:
        """Return the model, without its requirements if they are to be left out."""
        loaded = load(model, max_memory=self.limits.memory)
        return without_requirements(loaded) if self.ignores_require else loaded

    def typed_assignments(self, diagram: Diagram) -> Iterator[tuple[str, str, str]]:
        """Yield each keyword, name and value, as they would be typed in a command."""
        for name, setting in self.settings.items():
            yield "set", name, str(setting)
        for name, option in self.fixed.items():
            decision = diagram.every(name, DECISION)[0]
            yield "fix", name, decision.states[decision.position(option)]
        for name, state in self.given.items():
            chance = diagram.every(name, CHANCE)[0]
            if is_in_numbers(chance, state):
                yield "given", name, range_as_typed(read_range(state))
            else:
                yield "given", name, chance.states[chance.position(state)]
        for name, likelihood in self.likelihoods.items():
            for weights in readings(diagram.node(name), likelihood):
                texts = [str(weight).removesuffix(".0") for weight in weights.tolist()]
                yield "likelihood", name, ",".join(texts)

    def bound(self, model: Model) -> Diagram:
        """Return the model's diagram at these settings, and with this memory."""
        if not self.settings and self.memory in (None, model.memory):
            return model.diagram
        require_room_to_bind(model, self.settings, self.limits)
        diagram = bind(model, self.settings, self.memory)
        _require_whole_counts(diagram)
        return diagram

    def _diagram(self, model: Model) -> Diagram:
        """Return the model's diagram at these settings, with the parameters that the given states select."""
        diagram = self.bound(model)
        if self.given:
            selected = select_scenario(diagram, self.given)
            if selected is not diagram.model:
                diagram = self.bound(selected)
        return diagram

    def _conditions(self, diagram: Diagram, in_hindsight: bool) -> Conditions:
        """Return the fixed decisions and the evidence, by the positions of their states."""
        if not (self.fixed or self.given or self.likelihoods):
            return NO_CONDITIONS
        fixed = self._fixed_positions(diagram)
        observed, ranges = {}, {}
        for name, state in self.given.items():
            node = diagram.node(name, CHANCE, DECISION) if in_hindsight else _chance_node(diagram, name)
            if name in fixed:
                raise InfluenceError(f"{name} is both fixed and given; keep one")
            if is_in_numbers(node, state):
                ranges[name] = range_on(diagram.nodes[name], state)
            else:
                observed[name] = diagram.nodes[name].position(state)
        weights: dict[str, np.ndarray] = {}
        log_scale = 0.0
        for name, likelihood in self.likelihoods.items():
            if _chance_node(diagram, name).is_continuous:
                cause = f"{name} is continuous, so it has no states to give weights to"
                raise InfluenceError(
                    cause, remedies=[Use("given", "VALUE", name=name), "add its measurement as a node"]
                )
            if name in self.given:
                raise InfluenceError(f"{name} has both a given state and a likelihood; keep one")
            weights[name], own_log_scale = combined(_chance_node(diagram, name), likelihood)
            log_scale += own_log_scale
        return Conditions(fixed, observed, weights, log_scale, ranges).on_intervals(diagram)

    def _fixed_positions(self, diagram: Diagram) -> dict[str, int]:
        """Return each forced option. A decision that repeats is fixed in every period that is not named itself."""
        positions = {}
        for name, option in self.fixed.items():
            if name in diagram.nodes and diagram.nodes[name].test and diagram.nodes[name].kind == CHANCE:
                raise InfluenceError(
                    f"{name} follows from the strategy, and is no decision of its own",
                    remedies=[Use("require", f"P({name}) <= 0", purpose="to rule the test out")],
                )
            if name in diagram.nodes and diagram.nodes[name].kind == CHANCE:
                remedy = Use("given", str(option), name=name)
                raise InfluenceError(f"{name} is a chance node, not a decision", remedies=[remedy])
            for node in diagram.every(name, DECISION):
                if node.name == name or node.name not in self.fixed:
                    positions[node.name] = node.position(option)
        return positions


def read_scenario(keywords: Mapping[str, object], may_estimate: bool = False) -> CheckedScenario:
    """Return the scenario in the keywords of `Scenario`, and refuse any value of the wrong kind."""
    settings = _by_name(keywords, "set")
    memory = keywords.get("memory")
    limits = read_limits(keywords.get("max_memory"), keywords.get("time_limit"), keywords.get("progress"))
    return CheckedScenario(
        settings={name: _read_setting(name, value) for name, value in settings.items()},
        fixed=_by_name(keywords, "fix"),
        given=_by_name(keywords, "given"),
        likelihoods=_by_name(keywords, "likelihood"),
        memory=None if memory is None else memory_named(str(memory)),
        limits=limits._replace(may_estimate=may_estimate, tolerance=_read_tolerance(keywords.get("tolerance"))),
        ignores_require=bool(keywords.get("ignore_require")),
    )


def pose(
    model: ModelLike,
    *,
    risk_tolerance: float | None = None,
    may_estimate: bool = False,
    goal: Goal | None = None,
    in_hindsight: bool = False,
    **scenario: Unpack[Scenario],
) -> Problem:
    """Return the problem that a model and a scenario make. `may_estimate` is as in `Limits`."""
    checked = read_scenario(scenario, may_estimate) if scenario else _empty_scenario(may_estimate)
    return checked.pose(model, risk_tolerance, goal, in_hindsight)


@cache
def _empty_scenario(may_estimate: bool) -> CheckedScenario:
    """Return the scenario of no keywords. Reading it anew would add a twentieth to a small solve."""
    return read_scenario({}, may_estimate)


def typed_assignments(scenario: Mapping[str, object], diagram: Diagram) -> Iterator[tuple[str, str, str]]:
    """Yield each keyword, name and value of a scenario, as they would be typed in a command."""
    return read_scenario(scenario).typed_assignments(diagram)


def _by_name(keywords: Mapping[str, object], keyword: str) -> dict[str, object]:
    """Return the names and values under a keyword, which holds a dictionary or a row of a data frame."""
    argument = keywords.get(keyword)
    if argument is None:
        return {}
    if not isinstance(argument, (dict, Labelled)):  # a dict is told far quicker than a protocol
        raise InfluenceError(f"{keyword} takes a dictionary of names and values, not {argument!r}")
    values = {}
    for name, value in argument.items():
        if str(name) in values:
            raise InfluenceError(f"{keyword} names {name} twice; keep one")
        values[str(name)] = value
    return values


def _read_setting(name: str, value: object) -> Setting:
    """Return one value of a parameter. Text is left for binding to read, which reports all its faults together."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise InfluenceError(f"set takes one value for {name}", remedies=[Ask("sweep", "to try several")])
    with located(node=name):
        parse_cell(value)
    return value if isinstance(value, int | float) else spelt(value)


def _require_whole_counts(diagram: Diagram) -> None:
    """Refuse a fraction for a parameter that a chance node counts up to, and that a table uses too.

    The states would stop at 2 tokens while the table saw 2.5. A ceiling on options, such as a budget, is no count.
    """
    model = diagram.model
    spans = [node.states for group in model.node_groups for node in group.chance.values()]
    for name in [str(span.stop) for span in spans if isinstance(span, Range) and span.step == 1]:
        if name not in model.parameters or (value := float(diagram.values[name])).is_integer():
            continue
        is_used = any(name in node.parameters for node in diagram.nodes.values())
        if is_used and float(model.diagram.values[name]).is_integer():
            cause = f"{model.parameters[name].label or name} is a count, so it cannot be {show_number(value)}"
            raise InfluenceError(cause, remedies=["type a whole number"])


def _read_tolerance(tolerance: object) -> float | None:
    if tolerance is None:
        return None
    return read_positive(read_rate(str(tolerance), "tolerance"), "the tolerance", "share below 1", below=1)


def _read_objective(risk_tolerance: object) -> Objective:
    if risk_tolerance is None:
        return EXPECTED_UTILITY
    return Objective(read_positive(risk_tolerance, "the risk tolerance", "amount of utility", below=math.inf))


def _chance_node(diagram: Diagram, name: str) -> Node:
    """Return the node that evidence is about, and refuse a decision."""
    if name in diagram.nodes and diagram.nodes[name].kind == DECISION:
        cause = f"{name} is a decision, and evidence is for chance nodes"
        remedies: list[Remedy] = [Use("fix", "OPTION", name=name), Ask("query", "given the option that was chosen")]
        raise InfluenceError(cause, remedies=remedies)
    return diagram.node(name, CHANCE)
