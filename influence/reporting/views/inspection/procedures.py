"""Any kind of plan in words: its rule and, for a scheme, its plans and what it does over many lots."""

from collections.abc import Iterator

from influence.inspection.lots.lot import Lot
from influence.inspection.plans.procedure import AnyPlan, Procedure, procedure_of
from influence.inspection.plans.stage_rules import rule_sentence
from influence.reporting.blocks import Block, Column, Entry, Paragraph, Table
from influence.reporting.numbers import percent
from influence.reporting.views.inspection.plan_rules import bench, rule_chart


def plan_sentence(plan: AnyPlan, lot: Lot) -> str:
    """Return what to do under any plan, as the end of a sentence."""
    return procedure_of(plan).rule_for(lot)


def headline(plan: AnyPlan) -> Paragraph:
    """Return a plan's kind, name and rule."""
    procedure = procedure_of(plan)
    return Paragraph(f"{procedure.title} {procedure.name}: {procedure.rule}.", "lead")


def procedure_blocks(plan: AnyPlan) -> Iterator[Block]:
    """Yield a scheme's plan for each severity, and what a reader must know of any procedure."""
    procedure = procedure_of(plan)
    if procedure.severities:
        yield severities_table(procedure)
    yield from (Paragraph(note, "note") for note in procedure.notes)


def bench_blocks(plan: AnyPlan, lot: Lot) -> Iterator[Block]:
    """Yield any plan for the person who draws the units."""
    if staged := procedure_of(plan).bench_plan:
        yield from bench(staged, lot.widened(staged.most_draws))
        yield rule_chart(staged)
    else:
        yield from procedure_blocks(plan)


def severities_table(scheme: Procedure) -> Table:
    """Return the plan that applies at each severity."""
    severities = scheme.severities
    columns: list[tuple[Column, list[Entry]]] = [(Column("Inspection"), [name.capitalize() for name in severities])]
    if any(each.frequency < 1 for each in severities.values()):
        columns.append((Column("Lots inspected", "probability"), [each.frequency for each in severities.values()]))
    if numbers := [each.numbers for each in severities.values() if each.numbers]:
        titles = ("Draw", "Accept up to", "Reject from")
        columns += [(Column(title, "count"), list(values)) for title, values in zip(titles, zip(*numbers))]
    else:
        columns.append((Column("Rule"), [rule_sentence(each.plan) for each in severities.values()]))
    return Table.of_columns(columns)


def scheme_on_lots(plan: AnyPlan, lot: Lot, lots_per_year: int | None) -> Iterator[Block]:
    """Yield a scheme's plans, and how it switches between them on an inspection's lots. Other plans yield nothing."""
    scheme = procedure_of(plan)
    if not scheme.severities:
        return
    yield severities_table(scheme)._replace(title=f"The plans of {scheme.name}")
    extras = scheme.extra_figures_on(lot, lots_per_year)
    shares = [f"{each.title.lower()} {percent(each.values.item())}" for each in extras]
    yield Paragraph(f"With these lots: {'; '.join(shares)}.")
    yield Paragraph(" ".join([*scheme.notes, "Lots are independent draws from the prior."]), "note")
