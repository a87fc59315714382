"""The sections on beliefs: what the evidence has changed, and what each test result would."""

from collections.abc import Iterator

from influence.analysis.beliefs.after_each_result import BeliefUpdate
from influence.analysis.beliefs.after_evidence import BeliefChange, EvidenceEffect
from influence.analysis.report.contents import BeliefContents, DecisionContents
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import PERCENT_DECIMALS, percent, rounded_percent
from influence.reporting.views.common.states import states_text
from influence.reporting.views.report.builder import ReportDraft
from influence.reporting.views.results.beliefs import evidence_paragraph
from influence.reporting.views.results.trace import trace_blocks

MOST_SENTENCES = 4
MOST_NODES = 60
TRACED_PERIODS = 16


def results_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield the beliefs about each test's causes, before and after each of its results."""
    found = draft.contents.belief_updates
    yield from map(_update_table, found.updates)
    if found.has_more_tests:
        yield Paragraph("For other results, ask 'influence query --given NODE=STATE'.", "note")


def trace_section(draft: ReportDraft[DecisionContents]) -> Iterator[Block]:
    """Yield each repeated chance node's course under the recommended strategy."""
    for trace in draft.contents.traces:
        yield from trace_blocks(trace, TRACED_PERIODS)


def _update_table(update: BeliefUpdate) -> Table:
    columns = [Column(update.cause.title), Column("Before", "rough")]
    columns += [Column(f"If {result}", "rough") for result in update.results]
    rows: list[list[Entry]] = [[label, *probabilities] for label, probabilities in update.bands]
    if update.has_every_result:
        which = "each result comes"
    elif update.test.is_continuous:
        which = "a result is no higher"
    elif update.test.numbers is None:
        which = "the likeliest results come"
    else:
        which = "these results come, among others"
    chances = "; ".join(f"{result} in {rounded_percent(chance)}" for result, chance in update.results.items())
    title = f"{update.cause.title}, before and after seeing {update.test.title}"
    return Table(columns, rows, title, f"How often {which}: {chances} of cases.")


def summary_section(draft: ReportDraft[BeliefContents]) -> Iterator[Block]:
    """Yield a sentence on each of the nodes that rose most or, if none moved, on what is likeliest."""
    effect = draft.contents.effect
    if effect.risen:
        yield Paragraph("\n".join(map(_rise_text, effect.risen[:MOST_SENTENCES])), "lead")
    elif effect.changes:
        yield Paragraph("\n".join(map(_likeliest_text, effect.changes[:MOST_SENTENCES])), "lead")
    if draft.contents.problem.conditions.evidence:
        yield evidence_paragraph(effect.beliefs)


def _rise_text(change: BeliefChange) -> str:
    node, state = change.node, change.most_risen
    chances = [min(belief[state], 1) for belief in (change.prior, change.posterior)]
    before, after = map(rounded_percent, chances)
    if before == after:
        before, after = map(percent, chances)
    text = f"{node.title}: the chance of '{node.states[state]}' rose from {before} to {after}"
    if state in change.likeliest:
        return f"{text}."
    highest = rounded_percent(min(change.posterior.max(), 1))
    return f"{text}; the likeliest is {states_text(node, change.likeliest)}, at {highest}."


def _likeliest_text(change: BeliefChange) -> str:
    node, likeliest = change.node, change.likeliest
    chance = rounded_percent(min(change.posterior[likeliest[0]], 1))
    if len(likeliest) > 1:
        return f"{node.title}: {states_text(node, likeliest)}, at {chance} each."
    return f"{node.title}: most likely {node.states[likeliest[0]]}, at {chance}."


def changes_table(effect: EvidenceEffect) -> Table:
    """Return each node's probabilities, those that the evidence moves most first."""
    has_evidence = bool(effect.beliefs.problem.conditions.evidence)
    columns = [Column("Probability", "bar")]
    if has_evidence:
        columns = [Column("Before the evidence", "bar"), Column("After it", "bar")]
        columns.append(Column("Change (points)", "number", PERCENT_DECIMALS))
    rows: list[list[Entry]] = []
    for change in effect.changes[:MOST_NODES]:
        for position, (label, (before, after)) in enumerate(change.bands()):
            figures = [before, after, 100 * (after - before)] if has_evidence else [after]
            rows.append([change.node.title if position == 0 else "", label, *figures])
    note = ""
    if others := effect.changes[MOST_NODES:]:
        note = f"{len(others):,} more nodes are left out; 'influence query --json' has them all."
    return Table([Column("Node"), Column("State"), *columns], rows, note=note)
