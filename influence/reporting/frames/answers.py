"""The main tables of a model, its solution and its beliefs."""

import math
from collections.abc import Collection, Iterator
from typing import cast

import numpy as np
import pandas as pd

from influence.analysis.report.contents import BeliefContents, DecisionContents
from influence.analysis.structure.check import ModelCheck, kind_of
from influence.analysis.structure.node_table import NodeTable
from influence.analysis.structure.relevance import Relevance
from influence.model.budget import costs
from influence.model.budget.limits import Limits
from influence.model.diagram import Diagram, Model
from influence.model.nodes import CHANCE
from influence.reporting.export import MOST_OPTION_COLUMNS
from influence.reporting.frames.records import Record, frame_of, state_index
from influence.reporting.frames.registry import listed_in, main_table
from influence.reporting.report import Report
from influence.results.beliefs import Beliefs
from influence.results.comparison import Comparison
from influence.results.flowchart import FlowchartFigures
from influence.results.rules import PolicyTable
from influence.results.solution import Solution
from influence.results.trace import Trace


@main_table.register
def _solution(solution: Solution) -> pd.DataFrame:
    if solution.flowchart:
        return _flowchart(solution.flowchart)
    limits = solution.problem.limits
    tables = solution.policies if solution.outcome.is_simulated else solution.policies_within(limits)
    valued = [name for name, table in tables.items() if len(table.decision.states) <= MOST_OPTION_COLUMNS]
    _require_room(tables.values(), {option for name in valued for option in tables[name].decision.states}, limits)
    rules = ({"decision": name, **rule} for name, table in tables.items() for rule in _rules(table, name in valued))
    return frame_of(rules, "decision")


@main_table.register
def _policy(table: PolicyTable) -> pd.DataFrame:
    _require_room([table], table.decision.states, Limits.of())
    frame = frame_of(_rules(table, has_values=True))
    inputs = [name for name in frame.columns if name.startswith("when.")]
    if not inputs:
        return frame
    frame = frame.set_index(inputs)
    frame.index.names = [name.removeprefix("when.") for name in inputs]
    return frame


def _require_room(tables: Collection[PolicyTable], options: Collection[str], limits: Limits) -> None:
    """Refuse a frame of rules that is past the limits. Each rule has a cell for every input and option of any."""
    count = sum(table.rule_count for table in tables)
    cells = count * (len(options) + len({node.name for table in tables for node in table.inputs}))
    limits.require(
        f"a data frame of {count:,} rules",
        memory=count * costs.BYTES_PER_RULE_IN_A_FRAME + cells * costs.BYTES_PER_CELL_OF_A_FRAME,
        seconds=count * costs.SECONDS_PER_EXPORTED_RULE,
    )


def _rules(table: PolicyTable, has_values: bool) -> Iterator[Record]:
    """Yield every rule, with the range of a continuous input as its `low` and `high`."""
    continuous = [node.name for node in table.inputs if node.is_continuous]
    for rule in table.rules_json(None):
        when, values = rule["when"], rule.pop("values")
        assert isinstance(when, dict) and isinstance(values, dict)
        for name in continuous:
            low, high = when[name]
            when[name] = {"low": -math.inf if low is None else low, "high": math.inf if high is None else high}
        if table.steps is None:
            del rule["step"]
        yield {**rule, "value": values[rule["choose"]], "values": values if has_values else {}}


def _flowchart(flowchart: FlowchartFigures) -> pd.DataFrame:
    """Return a row for each branch of each step, and one for a step that has none."""
    steps = [step.to_dict() for step in flowchart.steps]
    return frame_of(
        ({**step, "branches": branch} for step in steps for branch in listed_in(step, "branches") or [{}]), "step"
    )


@main_table.register
def _beliefs(beliefs: Beliefs) -> pd.DataFrame:
    if beliefs.joint is not None:
        return _joint(beliefs, beliefs.joint)
    traced = sum(len(trace.figures) for trace in beliefs.traces.values())
    if traced and traced == len(beliefs.arrays) and not (beliefs.explanations or beliefs.errors):
        return _traces(list(beliefs.traces.values()))
    posteriors, summaries = beliefs.posteriors, cast(dict[str, Record], beliefs.to_dict()["posteriors"])
    records: list[Record] = []
    for name in beliefs.arrays:
        if name in beliefs.quantities:
            records.append({"node": name, "state": "", **summaries[name]})
            continue
        columns = {"probability": list(posteriors[name].values())}
        if beliefs.explanations:
            columns |= {key: array.tolist() for key, array in beliefs.explanations[name]._asdict().items()}
            del columns["posterior"]
        if beliefs.errors:
            columns["error"] = beliefs.errors.arrays[name].tolist()
        for state, *figures in zip(posteriors[name], *columns.values()):
            records.append({"node": name, "state": state, **dict(zip(columns, figures))})
    if not posteriors:
        return frame_of(records, "node").drop(columns="state", errors="ignore")
    return frame_of(records, "node", "state")


def _traces(traces: list[Trace]) -> pd.DataFrame:
    """Return a row for each period and a column for each state, under its node's name if there are several nodes."""
    periods = pd.RangeIndex(1, len(traces[0].figures) + 1, name="period")
    frames = {trace.name: pd.DataFrame(trace.figures, periods, trace.columns, copy=True) for trace in traces}
    return pd.concat(frames, axis=1) if len(traces) > 1 else frames[traces[0].name]


def _joint(beliefs: Beliefs, joint: np.ndarray) -> pd.DataFrame:
    index = state_index({name: beliefs.problem.diagram.nodes[name].states for name in beliefs.arrays})
    frame = pd.DataFrame({"probability": joint.ravel()}, index)
    if beliefs.per:
        frame["count"] = frame["probability"] * beliefs.per
    if beliefs.errors and beliefs.errors.joint is not None:
        frame["error"] = beliefs.errors.joint.ravel()
    return frame


@main_table.register
def _comparison(comparison: Comparison) -> pd.DataFrame:
    content = comparison.to_dict()
    records = list(listed_in(content, "policies"))
    if isinstance(optimum := content["optimum"], dict):
        records.append({"name": "Optimum", **optimum, "regret": 0.0})
    return frame_of(records, "name")


@main_table.register
def _node_table(table: NodeTable) -> pd.DataFrame:
    node = table.node
    columns = pd.Index(node.states, name=node.name) if node.kind == CHANCE else ["utility"]
    return pd.DataFrame(table.array.reshape(table.row_count, -1), state_index(table.parents), columns, copy=True)


@main_table.register
def _relevance(found: Relevance) -> pd.DataFrame:
    groups = {key: set(getattr(found, key)) for key in ("known", "causes", "screened", "informative", "irrelevant")}
    names = [name for name in found.problem.diagram.nodes if any(name in group for group in groups.values())]
    return frame_of(({"node": name} | {key: name in group for key, group in groups.items()} for name in names), "node")


@main_table.register
def _model(model: Model) -> pd.DataFrame:
    return _nodes(model.diagram)


@main_table.register
def _check(check: ModelCheck) -> pd.DataFrame:
    return _nodes(check.problem.diagram)


def _nodes(diagram: Diagram) -> pd.DataFrame:
    records = (
        {
            "node": node.name,
            "kind": kind_of(node),
            "label": node.label,
            "state_count": None if node.is_continuous else len(node.states),
            "parents": list(node.arcs),
        }
        for node in diagram.nodes.values()
    )
    return frame_of(records, "node")


@main_table.register
def _report(report: Report) -> pd.DataFrame:
    return main_table(report.contents)


@main_table.register
def _decision_report(contents: DecisionContents) -> pd.DataFrame:
    return _solution(contents.solution)


@main_table.register
def _belief_report(contents: BeliefContents) -> pd.DataFrame:
    return _beliefs(contents.effect.beliefs)
