"""Running a plan, in either algebra."""

from collections.abc import Sequence
from functools import reduce
from typing import Generic

import numpy as np

from influence.engine.algebra.linear import Linear, Pair
from influence.engine.algebra.logarithmic import Logarithmic, Triple
from influence.engine.algebra.protocol import Algebra, Potential, Window
from influence.engine.contraction import Axes
from influence.engine.objective import Objective
from influence.engine.planning.plan import EliminationPlan, Step
from influence.engine.planning.slicing import slice_to_fit
from influence.model.budget.limits import Limits, ProgressCallback
from influence.model.network import Network

WATCHED_CELLS = 10**7  # a smaller plan is over before anyone could read its progress


def progress_for(plan: EliminationPlan, effort: float, limits: Limits) -> ProgressCallback | None:
    """Return whom to tell of a plan's progress, if it is long enough for that."""
    return limits.progress if plan.cells * effort > WATCHED_CELLS else None


class Run(Generic[Potential]):
    """One run of a plan. `result` is what is left at its root, and `choices` what each decision chose.

    In its methods `potentials` holds the tables and results that no step has taken yet, and `states` the
    state of each variable that is being sliced.
    """

    def __init__(self, plan: EliminationPlan, algebra: Algebra[Potential], limits: Limits) -> None:
        slice_to_fit(plan, limits, algebra.effort)
        self.plan, self.algebra = plan, algebra
        self.choices: dict[int, np.ndarray] = {}
        self._progress = progress_for(plan, algebra.effort, limits)
        self._cells_done = 0.0
        potentials = plan.load(algebra.lift)
        self._run_steps(plan.outermost, potentials, {})
        parts = [potentials.pop(key) for key in plan.root.inputs]
        if len(parts) > 2:  # the small ones first, so that few products are as large as the result
            parts.sort(key=lambda part: max(1 if array is None else np.size(array) for array in part))
        self.result: Potential = reduce(algebra.combine, parts, algebra.unit)

    def read(self) -> tuple[np.ndarray | float, np.ndarray | float]:
        """Return the logarithm of the result's probability, and its utility, on the plan's axes."""
        return self.algebra.read(self.result)

    def read_over(self, kept: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the result's log-probability and utility, with an axis for each variable that the plan kept."""
        log_probability, utility = self.read()
        return self.plan.gather(log_probability, kept), self.plan.gather(utility, kept)

    def _run_steps(self, steps: list[Step], potentials: dict[int, Potential], states: dict[int, int]) -> None:
        axes, decisions = self.plan.axes, self.plan.requisite.inputs
        sum_out, take = self.algebra.sum_out, potentials.pop
        may_defer = self.algebra.can_defer and self.plan.outermost is self.plan.steps
        deferred: dict[int, tuple[list[Potential], Axes]] = {}
        for step in steps:
            variable = step.variable
            if step.sliced is not None:
                potentials[variable] = self._run_by_slices(step, potentials, states)
            elif variable in decisions:
                potentials[variable] = self._decide(step, list(map(take, step.inputs)), states)
            else:
                if variable in deferred:
                    inputs, summed = deferred.pop(variable)
                    inputs = inputs + [take(key) for key in step.inputs if key in potentials]
                    summed = (*summed, axes[variable])
                else:
                    inputs, summed = list(map(take, step.inputs)), (axes[variable],)
                if step.defers and may_defer:
                    deferred[step.receiver] = inputs, summed
                else:
                    potentials[variable] = sum_out(inputs, summed, step)
            if self._progress:
                self._cells_done += step.cells / self.plan.network.cells(states)
                self._progress("Solving", self._cells_done / self.plan.cells)

    def _decide(self, step: Step, inputs: list[Potential], states: dict[int, int]) -> Potential:
        """Maximise over a decision, and keep its choices."""
        axes = self.plan.axes
        unneeded = step.scope.difference(self.plan.requisite.inputs[step.variable])
        ignored = tuple(map(axes.__getitem__, unneeded)) if unneeded else ()
        potential, choice = self.algebra.decide(inputs, axes[step.variable], ignored)
        if states and not step.scope.isdisjoint(states):
            self._keep_slice_of_choices(step, choice, {each: states[each] for each in step.scope & states.keys()})
        else:
            self.choices[step.variable] = choice
        return potential

    def _keep_slice_of_choices(self, step: Step, choice: np.ndarray, states: dict[int, int]) -> None:
        sizes = self.plan.network.sizes
        if step.variable not in self.choices:
            shape = list(choice.shape)
            for variable in states:
                shape[self.plan.axes[variable]] = sizes[variable]
            self.choices[step.variable] = np.empty(shape, np.min_scalar_type(sizes[step.variable]))
        self.choices[step.variable][self._window(states)] = choice

    def _run_by_slices(self, step: Step, potentials: dict[int, Potential], states: dict[int, int]) -> Potential:
        """Run a step and those inside it once for each state of its variable, and eliminate that over the runs."""
        plan, algebra, variable = self.plan, self.algebra, step.variable
        axis, is_decision = plan.axes[variable], variable in plan.requisite.inputs
        inside = list(step.with_inner_steps())
        made_inside = {each.variable for each in inside}
        given = {key: potentials.pop(key) for each in inside for key in each.inputs if key not in made_inside}
        involved = [key for key in given if variable in plan.scope_of(key)]
        slices: list[Potential] = []
        for state in range(plan.network.sizes[variable]):
            window = self._window({variable: state})
            local = given | {key: algebra.slice(given[key], window, axis) for key in involved}
            self._run_steps(step.sliced or [], local, states | {variable: state})
            inputs = [local[key] for key in step.inputs]
            if is_decision:
                slices.append(reduce(algebra.combine, inputs))
            else:
                slices.append(algebra.sum_out(inputs, (axis,), step))
                slices = [reduce(algebra.add, slices)]  # a running sum, so that only one is held
        if is_decision:
            return self._decide(step, [algebra.stack(slices, axis)], states)
        return slices[0]

    def _window(self, states: dict[int, int]) -> Window:
        window = [slice(None)] * self.plan.width
        for variable, state in states.items():
            window[self.plan.axes[variable]] = slice(state, state + 1)
        return tuple(window)


def _needs_logarithms(network: Network, objective: Objective) -> bool:
    """Return whether the utilities are beyond the linear algebra."""
    return network.forbids or not objective.is_linear


def effort_for(network: Network, objective: Objective) -> float:
    """Return the effort of the algebra that `execute` will use."""
    return Logarithmic.effort if _needs_logarithms(network, objective) else Linear.effort


def execute(plan: EliminationPlan, limits: Limits, objective: Objective) -> Run[Pair] | Run[Triple]:
    """Run `plan` in the fast algebra where that is exact, and else in the careful one."""
    if not _needs_logarithms(plan.network, objective):
        algebra = Linear()
        run: Run[Pair] = Run(plan, algebra, limits)
        if algebra.is_safe(run.result):
            return run
    return execute_carefully(plan, limits, objective)


def execute_carefully(plan: EliminationPlan, limits: Limits, objective: Objective) -> Run[Triple]:
    """Run `plan` in the careful algebra."""
    return Run(plan, Logarithmic(objective), limits)
