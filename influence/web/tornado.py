"""The tornado of the advice and the figure on screen: what the page would show with one input moved.

It serves where there is no plain optimum to follow along a range: after late evidence, in one case of a strategy that
meets requirements over all cases, and where something else than the expected total is maximised. It takes only a few
solves for each input, so it also serves where a search for the switching points would be too slow.
"""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from influence.analysis.batch.runner import Runner
from influence.analysis.sensitivity.axes import ranged_parameters, with_axes
from influence.analysis.sensitivity.coverage import Unvaried
from influence.analysis.sensitivity.node_bars import settings_of, variable_nodes
from influence.model.budget.limits import result_or_refusal, unless_refused
from influence.model.errors import ImpossibleEvidenceError, InfluenceError, LimitError, UnattainableError, listed
from influence.model.formula.numerals import significant
from influence.model.remedies import Increase
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.figures.axes import bars_height, label_rows, percentages
from influence.reporting.figures.charts import chart
from influence.reporting.numbers import amount, in_unit
from influence.reporting.views.analysis.tornado import MOST_BARS, DrawnBar, draw_bar, ends_legend
from influence.reporting.views.common.coverage import not_varied
from influence.reporting.views.common.scenario import conditions_text, maximizes_chance, value_text, value_unit
from influence.results.beliefs import Beliefs
from influence.results.next_move import decisions_behind
from influence.web.address import Question
from influence.web.scene import Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 3  # along a range
RARE_SHARE = 0.05
METHOD = (
    "In each row that one input is changed, and the strategy is found again under the same requirements. "
    "What lies between the rows was not tried."
)


class Trial(NamedTuple):
    """The figure and the advice with one input `at` a value or a state. If there is no `value`, `advice` says why."""

    at: str
    value: float | None
    advice: str
    changes_advice: bool = False
    error: float = 0.0  # of an approximate value, if it is enough to show in its digits


class InputTrials(NamedTuple):
    """The trials of one input, from its low end to its high end."""

    label: str
    trials: list[Trial]

    @property
    def values(self) -> list[float]:
        return [each.value for each in self.trials if each.value is not None]

    @property
    def swing(self) -> float:
        return max(self.values, default=0) - min(self.values, default=0)

    @property
    def changes_advice(self) -> bool:
        return any(each.changes_advice for each in self.trials)


def scenario_tornado(scene: Scene) -> Iterator[Block]:
    """Yield how the page changes with each parameter that has a range, and each node that can be known beforehand."""
    parameters, nodes = ranged_parameters(scene.problem), [node.name for node in variable_nodes(scene.problem)]
    if taken := _choices_taken(scene):
        scene = Scene.of(scene.model, scene.question.fixing(taken), scene.period).within(scene.problem.limits)
    problem = scene.problem
    questions = [*(_over_range(scene, name) for name in parameters), *_over_states(scene, nodes)]
    inputs = result_or_refusal(Runner(problem.limits).map, "the tornado", partial(_tried, scene), questions)
    if isinstance(inputs, LimitError):  # whose own remedy is to ask for fewer inputs, which the page cannot do
        raise LimitError(inputs.faults[0].text, remedies=[Increase("time_limit")])
    inputs.sort(key=lambda each: (not each.changes_advice, -each.swing))
    if changing := [each.label for each in inputs if each.changes_advice]:
        yield Paragraph(f"What to do next changes with {listed(changing)}.", "lead")
    elif scene.move:
        yield Paragraph("What to do next is the same in every trial that has an answer.", "lead")
    name, value = scene.headline
    yield Paragraph(f"{name}, with nothing moved: {value}")
    if taken:
        yield Paragraph(f"What was chosen before the evidence stays: {conditions_text(problem, taken)}.", "note")
    if decisions_behind(problem):
        yield Paragraph("An earlier choice that was not entered follows each row's own strategy.", "note")
    if drawn := [each for each in inputs if each.values][:MOST_BARS]:
        alt = "A bar for each input, spanning the values that it leads to. Those that change the advice are on top."
        yield chart("tornado", "What matters most", alt, partial(_draw, scene, drawn), bars_height(len(drawn)) + 0.6)
    yield _table(scene, inputs)
    if largest := max(trial.error for each in inputs for trial in each.trials):
        most = value_text(problem, significant(largest, 2))
        yield Paragraph(f"Each figure may be off by about {most}, so a closer call may fall either way.", "note")
    yield from not_varied(problem, Unvaried.of(problem, parameters, nodes))


def _choices_taken(scene: Scene) -> dict[str, str]:
    """Return the option of each decision that led to the evidence and looks at nothing that is unknown.

    Another value of an input cannot undo such a choice. If it could, the evidence would be read as another test's.
    """
    problem, policies = scene.problem, scene.strategy.policy_tables()
    if not all(map(problem.can_see, scene.solved.late_evidence)):  # which the strategy on screen does not take in
        return {}
    known = problem.conditions.known
    rules = {name: policies[name].given(known) for name in decisions_behind(problem) if name in policies}
    nodes = problem.diagram.nodes
    return {name: nodes[name].states[rule.choices.item()] for name, rule in rules.items() if not rule.inputs}


def _over_range(scene: Scene, parameter: str) -> tuple[str, dict[str, Question]]:
    """Return a parameter's label, and the question at each of a few values in its range."""
    _, (axis,) = with_axes(scene.problem, {parameter: None})
    return axis.label, {amount(at): scene.question.setting(parameter, at) for at in axis.grid(POINTS).tolist()}


def _over_states(scene: Scene, names: list[str]) -> Iterator[tuple[str, dict[str, Question]]]:
    """Yield each node's title, and the question given each of its states or a few that stand for them."""
    problem = scene.problem.roughly()
    beliefs = Beliefs.of(problem, names, scene.strategy)
    for node in map(problem.diagram.nodes.__getitem__, names):
        states = [each.label for each in settings_of(problem, node, beliefs.about(node.name))]
        yield node.title, {state: scene.question.given(node.name, state) for state in states}


def _tried(scene: Scene, varied: tuple[str, dict[str, Question]]) -> InputTrials:
    label, questions = varied
    return InputTrials(label, [_trial(scene, at, question) for at, question in questions.items()])


def _trial(scene: Scene, at: str, question: Question) -> Trial:
    try:
        return unless_refused(_answered, scene, at, question) or Trial(at, None, "This is past the limits.")
    except ImpossibleEvidenceError:
        return Trial(at, None, "The evidence could not have been seen.")
    except UnattainableError:
        return Trial(at, None, "No strategy meets the requirements.", changes_advice=True)
    except InfluenceError as error:
        return Trial(at, None, f"There is no answer: {error.faults[0].text}.")


def _answered(scene: Scene, at: str, question: Question) -> Trial:
    moved = Scene.of(scene.model, question.roughly(), scene.period)
    value, error = moved.solved.value, moved.solved.error or 0.0
    error_shows = amount(value + error) != amount(value)
    return Trial(at, value, moved.advice, _gist(moved) != _gist(scene), error if error_shows else 0.0)


def _gist(scene: Scene) -> object:
    """Return what the advice is to do, without its rare options or how likely the others are."""
    if not (move := scene.move):
        return None
    options = {option for option, share in move.options.items() if share >= RARE_SHARE}
    return move.action, move.node.name, options, move.staged


def _table(scene: Scene, inputs: list[InputTrials]) -> Table:
    rows: list[list[Entry]] = []
    for label, trials in inputs:
        for position, trial in enumerate(trials):
            figure = "" if trial.value is None else value_text(scene.problem, trial.value)
            rows.append(["" if position else label, trial.at, figure, trial.advice])
    columns = [Column("Input"), Column("At"), Column(scene.headline[0]), Column("What to do")]
    return Table(columns, rows, note=METHOD)


def _draw(scene: Scene, inputs: list[InputTrials], axes: "Axes") -> None:
    axes.use_sticky_edges = False
    bars = list(map(_drawn_bar, inputs))
    for row, bar in enumerate(bars):
        draw_bar(bar, row, scene.solved.value, axes)
    axes.axvline(scene.solved.value, color="black", linewidth=1)
    label_rows(axes, [bar.label for bar in bars], in_unit(scene.headline[0], value_unit(scene.problem)))
    if maximizes_chance(scene.problem):
        percentages(axes.xaxis)
    ends_legend(axes)


def _drawn_bar(tried: InputTrials) -> DrawnBar:
    """Return the bar over the trials that have an answer."""
    values, answered = tried.values, [each for each in tried.trials if each.value is not None]
    marks = [value for value, each in zip(values, answered) if each.changes_advice]
    label = f"{tried.label} ({answered[0].at} to {answered[-1].at})"
    return DrawnBar(label, values[0], values[-1], [min(values), max(values)], marks)
