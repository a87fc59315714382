"""All that the explorer's page shows of one scenario, with every number already rounded."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from influence.analysis.beliefs.monitors import monitors
from influence.analysis.strategies.reported_rules import ReportedRules
from influence.model.errors import InfluenceError, unknown
from influence.model.json_types import JsonObject
from influence.model.nodes import UTILITY
from influence.reporting.blocks import Block, Heading, Paragraph
from influence.reporting.figures.outline import Outline, core, outline
from influence.reporting.layouts.html import to_fragment
from influence.reporting.views.common.next_move import implied_note, late_evidence_note, staged_note
from influence.reporting.views.common.scenario import conditions_text, model_notes
from influence.reporting.views.results.recommendation import recommendation
from influence.reporting.views.results.requirements import goal_blocks, rules_note
from influence.reporting.views.results.strategy import merged_rule_tables, strategy_picture
from influence.results.solution import Solution
from influence.web.board import board
from influence.web.cards import CardSize, card
from influence.web.remedies import naming_the_evidence
from influence.web.scene import Scene
from influence.web.sliders import sliders

MOST_NODES = 100


def page_state(scene: Scene, near: str, start: Mapping[str, float]) -> JsonObject:
    """Return the page's content for the scene's period and, of a large diagram, for the nodes `near` one."""
    problem, model = scene.problem, scene.model
    diagram = problem.diagram
    whole = outline(diagram, scene.period)
    shown = core(whole, MOST_NODES, [_named(whole, near)] if near else [])
    with naming_the_evidence(problem):
        found = monitors(problem, scene.strategy, shown.nodes.values())
    conditions = problem.conditions
    measure, value = scene.headline
    return {
        "title": model.title or model.label or Path(model.source or "Model").stem,
        "advice": scene.advice,
        "awaited": _awaited(scene),
        "measure": measure,
        "value": value,
        "periods": diagram.period_count,
        "period": scene.period,
        "index": [[key, whole.title(key)] for key in whole.nodes],
        "board": board(shown, {key: CardSize.of(node, shown.title(key)) for key, node in shown.nodes.items()}),
        "nodes": [
            {"key": key, "title": shown.title(key), **card(problem, node, found[node.name])}
            for key, node in shown.nodes.items()
        ],
        "parameters": list(sliders(diagram, start)),
        "labels": {name: diagram.nodes[name].title for name in (*conditions.evidence, *conditions.fixed)},
        "has_utilities": bool(diagram.of_kind(UTILITY)),
        "takes_requirements": not model.why_no_requirements,
        "own_requirements": [each.text for each in model.require],
        "panel": to_fragment(_panel(scene, scene.solution), styled=False) if scene.solution else "",
    }


def _named(whole: Outline, near: str) -> str:
    """Return the name of the node that has this name or label."""
    names = {whole.title(key): node.name for key, node in whole.nodes.items()}
    names |= {key: node.name for key, node in whole.nodes.items()}
    if near not in names:
        raise InfluenceError(unknown("node", near, names))
    return names[near]


def _awaited(scene: Scene) -> JsonObject | None:
    """Return where the card is on which to enter what comes next: a result, or else the choice."""
    if scene.move is None:
        return None
    node = scene.move.awaited[-1] if scene.move.awaited else scene.move.node
    if scene.staged and scene.staged.more:  # which is entered as the first decision's new total
        node = scene.problem.diagram.nodes[scene.problem.diagram.decisions[0]]
    return {"key": node.template or node.name, "period": node.period}


def _panel(scene: Scene, solution: Solution) -> Iterator[Block]:
    yield Heading(f"The best {scene.problem.strategy_noun}" if scene.problem.has_stages else "The whole strategy")
    yield from model_notes(scene.problem)
    yield from implied_note(solution)
    if scene.move:
        yield from staged_note(scene.move, scene.problem)
    if solution.late_evidence:
        yield late_evidence_note(solution)
    if unseen := [name for name in solution.late_evidence if not scene.problem.can_see(name)]:
        text = f"No decision sees that {conditions_text(scene.problem, unseen)}, so the strategy does not adapt to it."
        yield Paragraph(f"{text} To plan with it, click the options that were taken before.", "warning")
    from_start = solution.from_start
    yield from recommendation(from_start)
    yield from goal_blocks(from_start)
    if from_start.strategy.graph or from_start.flowchart:
        yield strategy_picture(from_start)
    yield from rules_note(from_start)
    yield from merged_rule_tables(ReportedRules.of(from_start))
