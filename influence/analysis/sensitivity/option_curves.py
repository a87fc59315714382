"""What each option of the first decision is worth along a sweep, with the best play afterwards."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from influence.analysis.batch.points import Answer, best_value, per_point, solve_at_points
from influence.analysis.sensitivity.line import Line, Probe
from influence.analysis.sensitivity.thresholds.search import Switch
from influence.engine import Problem

MOST_OPTIONS = 12


def option_curves(line: Line, decision: str, probes: list[Probe], switches: list[Switch]) -> dict[str, np.ndarray]:
    """Return each option's value at every probe; minus infinity where it is forbidden or does not exist."""
    options = _options_to_follow(line, decision, probes, switches)
    if not options:
        return {}
    if (values := _on_segments(line, probes)) is not None:
        states = line.problem.diagram.nodes[decision].states
        return {option: values[:, states.index(option)] for option in options}
    known = {}
    if not line.is_batched:
        known = {(probe.at, probe.first_choice.text): probe.value for probe in probes}
    question = partial(_option_values, line.axis.name, known, decision, options)
    grid = {line.axis.name: np.array([probe.at for probe in probes])}
    return dict(zip(options, solve_at_points(line.runner, "the options", line.problem, grid, question)))


def _on_segments(line: Line, probes: list[Probe]) -> np.ndarray | None:
    """Return the value of every option at each probe, or None unless the line's segments give them all."""
    rows = []
    for probe in probes:
        line.runner.require_time("the options")
        if line.segments is None or (values := line.segments.option_values(probe.at)) is None:
            return None
        rows.append(values)
    return np.array(rows)


def _options_to_follow(line: Line, decision: str, probes: list[Probe], switches: list[Switch]) -> list[str]:
    """Return all the options or, if they are many, an even spread of those that are best somewhere."""
    at_ends = [line.problem_at(probe.at).diagram.nodes[decision] for probe in (probes[0], probes[-1])]
    options = list(dict.fromkeys(option for node in at_ends for option in node.states))
    if len(options) <= MOST_OPTIONS:
        return options
    best = {probe.first_choice.text for probe in probes} | {switch.first_after for switch in switches}
    options = [option for option in options if option in best]
    positions = np.linspace(0, len(options) - 1, min(len(options), MOST_OPTIONS))
    return [options[round(position)] for position in positions]


def _option_values(
    parameter: str, known: Mapping[tuple[float, str], float], decision: str, options: list[str], problem: Problem
) -> Answer:
    """Optimise with each option fixed in turn. What is `known`, by point and option, is not solved for again."""

    def value_of(option: str) -> np.ndarray:
        position = problem.diagram.nodes[decision].find(option)
        if position is None:
            return per_point(problem, -np.inf)
        if not problem.diagram.batch_size:
            at = float(problem.diagram.values[parameter])
            if (at, option) in known:
                return per_point(problem, known[at, option])
        return best_value(problem.under(problem.conditions.fixing(decision, position)))

    return tuple(value_of(option) for option in options)
