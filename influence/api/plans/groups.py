"""The part of `plan_optimize` that plans for each group of a record."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve

from influence.api.arguments.lots import (
    RecordsLike,
    accuracy_in,
    lot_size_heading,
    read_headings,
    read_lots,
    refuse_unused_sizes,
)
from influence.api.arguments.plan_terms import OPTIMISED, PlanLike, plan_for, read_plan, require_telling
from influence.api.arguments.plotting import save_plot, save_report
from influence.api.models import PathName
from influence.formats.records.order import in_order
from influence.formats.spreadsheets.lot_records import Records
from influence.formats.spreadsheets.sheets import write_sheet
from influence.inspection.counts_problem import CountsProblem
from influence.inspection.lots.lot import Lot
from influence.inspection.operating_curves.process import HYPERGEOMETRIC, Process
from influence.inspection.plans.plan import Plan
from influence.inspection.plans.procedure import AnyPlan, procedure_of
from influence.inspection.plans.row_settings import row_settings
from influence.inspection.procedures.z14_tables import REDUCED
from influence.model.errors import InfluenceError, listed
from influence.model.formula.parsing import names_in
from influence.model.graph import reachable
from influence.model.remedies import LeaveOut, Use
from influence.model.specification.inspection import DEFECTIVE, DRAWN, FOUND, NUMBERS

if TYPE_CHECKING:
    from influence.analysis.suppliers.group_plans import GroupPlans


class RecordOptions(NamedTuple):
    """The keywords of `plan_optimize` that apply only to a record."""

    by: str | Sequence[str] = ()
    drawn_column: str = DRAWN
    found_column: str = FOUND
    date_column: str | None = None
    lot_size_column: str | None = None
    whole_record: bool = False
    jobs: int = 1
    scheduler: str | None = None

    def given(self) -> list[str]:
        """Return the keywords that are not at their defaults."""
        return [name for name, value in self._asdict().items() if value not in (self._field_defaults[name], None, [])]


def plan_groups(
    problem: CountsProblem,
    records: RecordsLike,
    options: RecordOptions,
    against: list[PlanLike],
    batch: int | None,
    lots_per_year: int | None,
) -> "GroupPlans":
    """Return the best plan for each group of a record, beside at most one plan in use."""
    from influence.analysis.batch.runner import Runner
    from influence.analysis.suppliers.group_plans import GroupPlans, PlanningTerms

    if len(against) > 1:
        raise InfluenceError("the groups' savings are from one plan in use; name only one")
    _refuse_changes_to_prior(problem)
    test = problem.lot.sampling
    require_telling(test)
    counts = [options.drawn_column, options.found_column]
    lots = in_order(read_lots(records, options.drawn_column, options.found_column), options.date_column)
    if options.lot_size_column or "lot_size" not in problem.settings:
        lots = _with_lot_sizes(lots, lot_size_heading(lots, options.lot_size_column))
    settings = row_settings(problem, lots, counts)
    if "lot_size" not in problem.settings and not any("lot_size" in row for row in settings):
        refuse_unused_sizes(lots, counts, Use("set", "NUMBER", name="lot_size", purpose="to give every lot one size"))
    for name, accuracy in (("sensitivity", test.sensitivity), ("specificity", test.specificity)):
        accuracy_in(lots, name, accuracy)
    usual = _plan_in_use(problem.lot, against[0], batch) if against else None
    terms = PlanningTerms(
        by=read_headings(options.by, lots),
        whole_record=options.whole_record,
        against=usual.name if usual else None,
        has_reduced=usual is not None and REDUCED in procedure_of(usual).severities,
        in_use=partial(_plan_in_use, plan=against[0], batch=batch) if against else None,
        batch=batch,
        lots_per_year=lots_per_year,
    )
    with Runner(problem.limits, options.jobs, options.scheduler) as runner:
        return GroupPlans.of(problem, lots, settings, terms, runner)


def save_groups(result: "GroupPlans", export: PathName | None, plot: PathName | None, report: PathName | None) -> None:
    """Write the groups' table, chart and report to those files that are named."""
    model = result.problem.diagram.model
    inputs = [result.source, *model.files]
    if export is not None:
        write_sheet(export, *result.table(), inputs)
    save_plot(result, plot, inputs)
    save_report(result, report, f"Sampling plans: {model.title}" if model.title else "Sampling plans", inputs)


def _plan_in_use(lot: Lot, plan: PlanLike, batch: int | None) -> AnyPlan:
    """Return the plan for this lot. A single sample that is larger than the lot takes all of it."""
    if plan in OPTIMISED:
        return plan_for(lot, plan, batch)
    found = read_plan(plan, Process(HYPERGEOMETRIC, lot.sampling), max(lot.most, 1))
    procedure, size = procedure_of(found), lot.sampling.lot_size
    procedure.require_priced()
    is_too_large = found.most_draws > size and not lot.sampling.replacement
    if is_too_large and (c := procedure.acceptance_number) is not None:
        return Plan.single(size, min(c, size), found.name)
    return plan_for(lot, found, None)


def _with_lot_sizes(records: Records, heading: str | None) -> Records:
    """Return the records with this heading changed to that of the parameter which the column sets."""
    if heading is None:
        return records
    header = list(records.header)
    header[records.column(heading)] = "lot_size"
    assert records.sheet is not None
    return records._replace(header=header, sheet=evolve(records.sheet, header=header))


def _refuse_changes_to_prior(problem: CountsProblem) -> None:
    """Refuse evidence on one lot, and a setting that only the inspection's own prior uses."""
    if problem.conditions.evidence:
        keyword = "given" if problem.conditions.observed else "likelihood"
        raise InfluenceError("evidence is about one lot, and a record has many", remedies=[LeaveOut(keyword)])
    model, inspection = problem.diagram.model, problem.lot.inspection
    arcs = {name: names_in(parameter.value) for name, parameter in model.parameters.items()}
    roots = {*NUMBERS, *names_in(*inspection.payoffs.values())} & set(arcs)
    of_prior = reachable(arcs, set(problem.diagram.nodes[DEFECTIVE].parameters)) - reachable(arcs, roots)
    if idle := [name for name in problem.settings if name in of_prior]:
        raise InfluenceError(
            f"the record replaces the prior, so {listed(idle)} has no effect", remedies=[LeaveOut("set")]
        )
