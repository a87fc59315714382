"""Asking one question at many parameter values: in batches through one plan where that works, else one by one."""

from collections.abc import Callable, Collection, Iterable
from functools import partial

import numpy as np

from influence.analysis.batch.memory import (
    ChunkSize,
    Measure,
    Values,
    chunk_size,
    point_count,
    solving_memory,
    some_points,
)
from influence.analysis.batch.runner import Runner
from influence.engine import Problem
from influence.model.binding.parameters import shape_parameters
from influence.model.binding.quantities import parameters_behind_states
from influence.model.errors import Fault, InfluenceError, LimitError, listed

Answer = tuple[np.ndarray, ...]  # arrays with a row for each point
Question = Callable[[Problem], Answer]  # asked of a batch, or of a problem at one point

ERROR_POINTS = 3  # along a range, at which the error is estimated: its ends and its middle


def keeps_shape(problem: Problem, names: Iterable[str]) -> bool:
    """Return whether the diagram has the same nodes and states at every value of these parameters."""
    behind_states = parameters_behind_states(problem.diagram.nodes, problem.conditions.evidence)
    return shape_parameters(problem.diagram.model, behind_states).isdisjoint(names)


def require_same_shape(problem: Problem, names: Iterable[str]) -> None:
    """Refuse parameters that change the nodes or their states, since one strategy is to be followed throughout."""
    if reshaping := [name for name in names if not keeps_shape(problem, [name])]:
        cause = f"the model's shape changes with {listed(reshaping)}, so no one strategy can be kept"
        raise InfluenceError(cause, remedies=["set it, or vary it in a sweep"])


def in_batches(problem: Problem, names: Iterable[str]) -> bool:
    """Return whether many values of these parameters can be optimised through one plan."""
    return keeps_shape(problem, names) and problem.solves_batches


def by_linearity(problem: Problem, names: Collection[str]) -> bool:
    """Return whether values of these parameters would go one by one, but every strategy's value is linear in them."""
    return keeps_shape(problem, names) and not problem.solves_batches and problem.is_linear_in(names)


def batch_length(problem: Problem) -> int:
    """Return the number of points in a batch. A problem that is no batch has one."""
    return problem.diagram.batch_size or 1


def per_point(problem: Problem, value: np.ndarray | float) -> np.ndarray:
    """Return `value` with an element for each point of the batch."""
    return np.broadcast_to(value, batch_length(problem))


def best_value(problem: Problem) -> np.ndarray:
    """Return the optimum at each point; minus infinity where nothing avoids a forbidden cell."""
    return problem.batch_optimum().values


def largest_error(runner: Runner, problem: Problem, values: Values) -> float:
    """Return the most by which `best_value` may be off at these points, because the model is only approximated."""
    if not problem.is_approximated:
        return 0.0
    (errors,) = ask(runner, "the errors", problem, values, _batch_error, None)
    return float(errors.max())


def _batch_error(problem: Problem) -> Answer:
    return (np.array([problem.batch_error()]),)


def solve_at_points(
    runner: Runner,
    what: str,
    problem: Problem,
    values: Values,
    question: Question,
    kept_bytes: Callable[[Answer], float] | None = None,
) -> Answer:
    """Answer a question that optimises the problem at every point, in batches if the problem allows them."""
    measure = solving_memory if in_batches(problem, values) else None
    return ask(runner, what, problem, values, question, measure, kept_bytes=kept_bytes)


def ask(
    runner: Runner,
    what: str,
    problem: Problem,
    values: Values,
    question: Question,
    measure: Measure | None,
    group: int = 1,
    kept_bytes: Callable[[Answer], float] | None = None,
) -> Answer:
    """Return the answer to any question at every point of `values`. `what` names the job to the user.

    `measure` gives the bytes that a batch needs; without it the points go one by one. A chunk never splits a `group`
    of points. `kept_bytes` weighs a chunk's answer, where that is large.
    """
    problem = problem.quiet()
    runner.require_time(what)
    if measure is None:
        size = ChunkSize(1, solving_memory(problem))
        answer_chunk = partial(_answer_point, problem, question)
    else:
        size = chunk_size(problem, values, measure, group, runner.free_bytes)
        answer_chunk = partial(_answer_batch, problem, question, group)
    starts = range(0, point_count(values), size.points)
    chunks = [some_points(values, slice(start, start + size.points)) for start in starts]
    answers = runner.map(what, answer_chunk, chunks, size.memory, kept_bytes)
    return tuple(np.concatenate(parts) for parts in zip(*answers))


def _answer_batch(problem: Problem, question: Question, group: int, values: Values) -> Answer:
    """Answer for all the points at once. An error names the first point at fault, where points stand alone."""
    try:
        return question(problem.at(values))
    except InfluenceError as error:
        if group > 1 or isinstance(error, LimitError):
            raise
        # Halve the chunk down to that point, which then raises its own error.
        half = point_count(values) // 2
        if half == 0:
            _answer_point(problem, question, values)
        else:
            _answer_batch(problem, question, group, some_points(values, slice(half)))
            _answer_batch(problem, question, group, some_points(values, slice(half, None)))
        raise


def _answer_point(problem: Problem, question: Question, values: Values) -> Answer:
    """Answer for a single point, which an error names."""
    point = {name: column.item() for name, column in values.items()}
    try:
        return question(problem.at(point))
    except InfluenceError as error:
        where = ", ".join(f"{name} = {value:.10g}" for name, value in point.items())
        raise explained(error, f"this happens at {where}") from None


def explained(error: InfluenceError, remark: str) -> InfluenceError:
    """Return the same error with one more line."""
    return type(error)(*error.faults, Fault(remark))
