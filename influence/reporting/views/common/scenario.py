"""What every view of a problem says alike: which model, under what assumptions, and by what measure."""

from collections.abc import Iterable, Iterator

from influence.analysis.uncertainty.parameter_draws import drawn_parameters
from influence.engine import Problem
from influence.model.errors import listed
from influence.reporting.blocks import Block, Heading, Paragraph
from influence.reporting.numbers import amount, entry_text, percent


def opening(problem: Problem) -> Iterator[Block]:
    """Yield the model's title, the scenario, and the notes of the model's reader."""
    model = problem.diagram.model
    if title := model.title or model.label:
        yield Heading(title, 1)
    for text in scenario_lines(problem):
        yield Paragraph(text, "note")
    yield from model_notes(problem)


def model_notes(problem: Problem) -> Iterator[Block]:
    """Yield what was assumed in reading the model, and how its periods are to be read."""
    for text in problem.diagram.model.notes:
        yield Paragraph(text, "note")
    if problem.repeats_forever and any(problem.diagram.nodes[name].period for name in problem.diagram.decisions):
        yield Paragraph("There is no last period: a decision of period 2 stands for that of every later one.", "note")


def at_stated_values(problem: Problem) -> Iterator[Block]:
    """Yield a note if some parameters have distributions, which the answer does not take in."""
    if drawn_parameters(problem):
        more = "'influence report' takes in their distributions too"
        if problem.goal:  # which a report too judges at the stated values
            more = "'influence uncertainty' shows what their distributions do"
        yield Paragraph(f"At the parameters' stated values; {more}.", "note")


def measure(problem: Problem) -> str:
    """Return the name of what is maximised."""
    if problem.goal.maximizes:
        return problem.goal.maximizes.text
    return "Expected utility" if problem.objective.is_linear else "Certain equivalent"


def value_unit(problem: Problem) -> str:
    """Return the unit of what is maximised. That of a chance or of some mean is not the model's."""
    maximized = problem.goal.maximizes
    return "" if maximized and maximized.kind != "cvar" else problem.diagram.model.unit


def maximizes_chance(problem: Problem) -> bool:
    """Return whether what is maximised is a probability, which is shown as a percentage."""
    return problem.goal.maximizes is not None and problem.goal.maximizes.is_chance


def value_text(problem: Problem, value: float) -> str:
    """Return an amount of what is maximised."""
    return percent(value) if maximizes_chance(problem) else amount(value, value_unit(problem))


def introducing(title: str) -> str:
    """Return a title as it stands before its answer. Many a decision's label is a question already."""
    return title if title.endswith(("?", ":")) else f"{title}:"


def scenario_lines(problem: Problem) -> list[str]:
    """Return a line for each way in which the question departs from the model's file."""
    diagram, model, conditions = problem.diagram, problem.diagram.model, problem.conditions
    groups = {
        "Set": [_setting_text(problem, name) for name in problem.settings],
        "Fixed": [condition_text(problem, name) for name in conditions.fixed],
        "Given": [condition_text(problem, name) for name in conditions.evidence],
    }
    groups["Required"] = [each.text for each in problem.goal.requirements]
    if problem.goal.maximizes:
        groups["Maximised"] = [problem.goal.maximizes.text]
    if problem.objective.risk_tolerance is not None and not problem.objective.is_varied:
        groups["Risk tolerance"] = [amount(problem.objective.risk_tolerance, model.unit)]
    if diagram.memory != model.memory:
        groups["Memory"] = [diagram.memory]
    return [f"{kind}: {listed(items)}" for kind, items in groups.items() if items]


def _setting_text(problem: Problem, name: str) -> str:
    label = problem.diagram.model.parameters[name].label or name
    return f"{label} = {entry_text(float(problem.diagram.values[name]), 'exact')}"


def conditions_text(problem: Problem, names: Iterable[str]) -> str:
    """Return what is fixed or given of some nodes, as a list in words."""
    return listed(condition_text(problem, name) for name in names)


def condition_text(problem: Problem, name: str) -> str:
    """Return what is fixed or given of a node, such as "Reading = noisy"."""
    node = problem.diagram.nodes[name]
    if name in problem.conditions.ranges:
        return problem.conditions.ranges[name].text(node.title)
    if name in problem.conditions.likelihoods:
        return f"a likelihood on {node.title}"
    return f"{node.title} = {node.states[problem.conditions.known[name]]}"
