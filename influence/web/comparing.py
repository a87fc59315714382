"""The scenario on screen beside the one that is pinned."""

from collections.abc import Iterator

from influence.analysis.beliefs.bands import MOST_BARS
from influence.model.continuous.quantity import Quantity
from influence.model.nodes import CHANCE, DECISION
from influence.reporting.blocks import Block, Column, Entry, Heading, Paragraph, Table
from influence.reporting.figures.outline import outline
from influence.reporting.numbers import amount, percent
from influence.reporting.views.common.scenario import measure, scenario_lines, value_text
from influence.reporting.views.results.instructions import instructions
from influence.results.beliefs import Beliefs
from influence.web.scene import Scene

MOST_ROWS = 20
COLUMNS = [Column(""), Column("Pinned"), Column("On screen")]


def comparison(pinned: Scene | None, shown: Scene) -> Iterator[Block]:
    """Yield what each scenario advises and is worth, and the beliefs that differ most."""
    if pinned is None:
        yield Paragraph("Click Pin to keep this scenario. Then change it, and the two stand side by side here.")
        return
    if pinned.solution and shown.solution and measure(pinned.problem) == measure(shown.problem):
        change = shown.solution.value - pinned.solution.value
        size = f"{value_text(shown.problem, abs(change))} {'higher' if change > 0 else 'lower'} than"
        is_same = pinned.headline[1] == shown.headline[1]
        yield Paragraph(f"{measure(shown.problem)}: {'the same as' if is_same else size} pinned.", "lead")
    before, after = _summary(pinned), _summary(shown)
    yield Table(COLUMNS, [[title, before[title], after[title]] for title in after if before[title] or after[title]])
    if rows := _changed_beliefs(pinned, shown):
        yield Heading("What differs most", 3)
        note = f"{len(rows) - MOST_ROWS:,} more differ." if len(rows) > MOST_ROWS else ""
        yield Table(COLUMNS, rows[:MOST_ROWS], note=note)


def _summary(scene: Scene) -> dict[str, str]:
    return {
        "Scenario": "\n".join(scenario_lines(scene.problem)) or "As in the model's file",
        "What to do": scene.advice,
        "Figure": ": ".join(scene.headline),
        "Strategy": "\n".join(instructions(scene.solution.from_start)) if scene.solution else "",
    }


def _changed_beliefs(pinned: Scene, shown: Scene) -> list[list[Entry]]:
    """Return a row for each chance that reads otherwise, the largest change first, after those for the means."""
    chances_before, means_before = _beliefs(pinned, shown.period)
    chances, means = _beliefs(shown, shown.period)
    shared = [title for title in chances if title in chances_before]
    shared.sort(key=lambda title: -round(abs(chances[title] - chances_before[title]), 9))
    rows: list[list[Entry]] = [
        [title, amount(means_before[title]), amount(means[title])] for title in means if title in means_before
    ]
    rows += [[title, percent(chances_before[title]), percent(chances[title])] for title in shared]
    return [row for row in rows if row[1] != row[2]]


def _beliefs(scene: Scene, period: int) -> tuple[dict[str, float], dict[str, float]]:
    """Return by title the chance of each state and, for a node with many numbers for states, its mean."""
    nodes = outline(scene.problem.diagram, period).nodes.values()
    listed = [node for node in nodes if node.kind in (CHANCE, DECISION) and node.states]
    beliefs = Beliefs.of(scene.problem.roughly(), [node.name for node in listed], scene.strategy)
    chances: dict[str, float] = {}
    means: dict[str, float] = {}
    for node in listed:
        belief = beliefs.about(node.name)
        if isinstance(belief, Quantity):
            means[f"Mean of {node.title}"] = belief.mean
        elif node.numbers is not None and len(node.states) > MOST_BARS:
            means[f"Mean of {node.title}"] = float(belief @ node.numbers)
        else:
            chances |= {f"{node.title} = {state}": chance for state, chance in zip(node.states, belief.tolist())}
    return chances, means
