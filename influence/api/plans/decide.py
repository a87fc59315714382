"""The verdict on lots that have been sampled."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Unpack, cast

from influence.api.arguments.keywords import checks_keywords, given_keywords
from influence.api.arguments.lots import RecordsLike, read_lots
from influence.api.arguments.plan_terms import (
    PlanLike,
    names_procedure,
    plan_for,
    plan_for_size,
    read_batch,
    refuse_idle_batch,
)
from influence.api.arguments.plotting import check_report, save_report
from influence.api.arguments.qualities import Numbers, read_amount, read_count_limits, split_numbers
from influence.api.arguments.scenario import Scenario, read_scenario
from influence.api.models import ModelLike, PathName
from influence.api.plans.decide_scheme import SchemeOptions, follow_scheme
from influence.api.plans.idle_changes import refuse_changes_without_model, refuse_idle_changes
from influence.formats.records.data_frames import frame_sheet, is_frame
from influence.formats.records.measurements import SampleColumn
from influence.formats.spreadsheets.lot_records import Records, checked_result
from influence.formats.spreadsheets.sheets import SUFFIXES, read_sheet, write_sheet
from influence.inspection.counts_problem import CountsProblem
from influence.inspection.lots.lot import Lot
from influence.inspection.open_lot import require_open_lot
from influence.inspection.plans.deciding import Verdicts
from influence.inspection.plans.plan import MOST_DRAWS, Plan
from influence.inspection.plans.procedure import Procedure, procedure_of
from influence.inspection.plans.row_settings import row_settings
from influence.inspection.procedures.lot_verdict import LotVerdict
from influence.inspection.procedures.microbial import MicrobialAssay, MicrobialPlan
from influence.inspection.procedures.scheme import Scheme
from influence.inspection.procedures.scheme_status import SchemeStatus
from influence.model.errors import InfluenceError, listed
from influence.model.remedies import LeaveOut, Remedy, Use
from influence.model.specification.inspection import DRAWN, FOUND
from influence.model.specification.requirements import NO_GOAL

SampleLike = RecordsLike | Sequence[float | str]
_ANY_LOT_SIZE = MOST_DRAWS  # with which a plan is read only to learn its kind


@checks_keywords
def plan_decide(
    model: ModelLike | SampleLike,
    lots: RecordsLike | None = None,
    *,
    drawn: int | None = None,
    found: int | None = None,
    plan: PlanLike | None = None,
    batch: int | None = None,
    drawn_column: str = "drawn",
    found_column: str = "found",
    date_column: str | None = None,
    by: str | Sequence[str] = (),
    lot_size: int | None = None,
    lot_size_column: str | None = None,
    start: str | None = None,
    column: str | None = None,
    lower: float | str | None = None,
    upper: float | str | None = None,
    sd: float | str | None = None,
    limits: Numbers = (),
    export: PathName | None = None,
    report: PathName | None = None,
    **scenario: Unpack[Scenario],
) -> Verdicts | SchemeStatus | LotVerdict:
    """Say whether to accept, reject or keep drawing, for one result or for many lots.

    Args:
        model: The inspection: a file, a shipped name or a model. A scheme needs none, so its lots may stand here; and
            so do one lot's measurements or counts in cfu/g, as a file, a data frame or a list.
        lots: A CSV or xlsx file with a row for each lot, or pairs of drawn and found.
        drawn: The units drawn so far from one lot, in place of `lots`.
        found: The positives among them.
        plan: The plan to follow, or "single" or "double". By default, the best sequential policy.
        batch: The units in each stage of the best sequential plan. By default each stage has its best size.
        drawn_column: The heading of the file's column of sample sizes.
        found_column: The heading of the file's column of positives.
        date_column: For a scheme, the heading of the lots' dates. By default, a column that plainly holds dates.
        by: For a scheme, the headings of columns such as the supplier's. Each group is followed apart.
        lot_size: For a scheme without an inspection, the units in a lot. A column "lot size" gives each past lot's.
        lot_size_column: The heading of that column, if it is another.
        start: For a scheme, the severity at which the record begins. By default, "normal".
        column: The heading of the measurements or the counts, unless the file has one column.
        lower: Its lower specification limit.
        upper: Its upper specification limit.
        sd: Its sigma, if the plan is for a known one.
        limits: m, or m and M, in cfu/g, which make the plan n,c a microbiological one.
        export: A .csv or .xlsx file for the lots and their advice.
        report: A file for all of it as a report, in any format that `report` writes.
        **scenario: See `Scenario`.

    Returns:
        The advice for each lot, with the probability that it conforms. For a scheme, the severity and the plan that
        apply today; for a variables or a microbiological plan, its verdict.

    Example:
        >>> influence.plan_decide("box", drawn=3, found=0).action
        'keep drawing'
    """
    check_report(report)
    refuse_idle_batch(plan or "sequential", batch)
    checked = read_scenario(scenario)
    procedure = _procedure(plan, limits)
    results = _LotResults(drawn, found, drawn_column, found_column)
    scheme_options = SchemeOptions(date_column, by or None, start, lot_size, lot_size_column)
    scheme = procedure if isinstance(procedure, Scheme) else None
    if scheme is None:
        _refuse_idle("only a scheme follows lots through time", **scheme_options._asdict())
    numbers = _verdict_numbers(procedure, lower=lower, upper=upper, sd=sd)
    has_inspection = lots is not None or _is_model(model)

    if procedure and procedure.judges_readings:
        if has_inspection:
            raise InfluenceError("this plan judges one lot's readings; give their CSV or xlsx file, and no inspection")
        refuse_changes_without_model(checked)
        _refuse_idle("this plan judges one lot's readings", drawn=drawn, found=found, export=export, **results.renamed)
        sample = cast(SampleLike, model)
        verdict = procedure.verdict(_readings(sample, column), numbers)
        save_report(verdict, report, "Verdict on a lot", [_file_of(sample)])
        return verdict
    if column is not None:
        remedies: list[Remedy] = [Use("limits", "m,M", purpose="for counts in cfu/g"), LeaveOut("column")]
        raise InfluenceError("only a variables or a microbiological plan reads one column", remedies=remedies)

    problem = require_open_lot(checked.pose(cast(ModelLike, model), goal=NO_GOAL)) if has_inspection else None
    result: Verdicts | SchemeStatus
    if scheme:
        if problem:
            refuse_idle_changes(problem, [scheme.name], checked, ["lot_size"] if lot_size is None else [])
        else:
            refuse_changes_without_model(checked)
            lots = cast(RecordsLike, model)
        records = results.records(lots, any(each.counts_defects for each in scheme.staged))
        result = follow_scheme(scheme, records, results.headings, problem.lot if problem else None, scheme_options)
    elif problem:
        result = _staged_verdicts(problem, plan, batch, results, lots)
    else:
        raise InfluenceError(
            "the first argument is a table, and this plan needs an inspection file before it",
            remedies=[Use("limits", "m,M", purpose="if it holds counts in cfu/g")],
        )
    inputs = [_file_of(lots), *(problem.diagram.model.files if problem else ())]
    if export is not None:
        write_sheet(export, result.header, result.rows(), inputs)
    save_report(result, report, "Verdicts on lots", inputs)
    return result


class _LotResults(NamedTuple):
    """The keywords that give one lot's result, or the headings under which a table has many."""

    drawn: int | None
    found: int | None
    drawn_column: str
    found_column: str

    @property
    def headings(self) -> list[str]:
        return [self.drawn_column, self.found_column]

    @property
    def renamed(self) -> dict[str, str]:
        """The headings that are not the usual ones, by keyword."""
        pairs = {"drawn_column": (self.drawn_column, DRAWN), "found_column": (self.found_column, FOUND)}
        return {keyword: heading for keyword, (heading, usual) in pairs.items() if heading != usual}

    def records(self, lots: RecordsLike | None, counts_defects: bool = False) -> Records:
        """Return the `lots`, or else the one result."""
        if len(given_keywords(drawn=self.drawn, found=self.found)) != (2 if lots is None else 0):
            raise InfluenceError("give either one result, with both drawn and found, or a file of lots")
        given = [checked_result(self.drawn, self.found, counts_defects)] if lots is None else lots
        return read_lots(given, self.drawn_column, self.found_column, counts_defects)


def _staged_verdicts(
    problem: CountsProblem, plan: PlanLike | None, batch: int | None, results: _LotResults, lots: RecordsLike | None
) -> Verdicts:
    """Return the verdicts of a staged plan, which is by default the best sequential one."""
    records = results.records(lots)
    planner = None if plan in (None, "sequential") else partial(_staged, plan)
    settings = row_settings(problem, records, results.headings)
    return Verdicts.of(problem, records, settings, planner, read_batch(batch), is_lone=lots is None)


def _file_of(table: SampleLike | None) -> PathName | None:
    return table if isinstance(table, str | PathLike) else None


def _procedure(plan: PlanLike | None, limits: Numbers) -> Procedure | None:
    """Return the plan if it needs no costs for its verdicts, or None if it is a staged one, which does."""
    if split_numbers(limits):
        if plan is None:
            raise InfluenceError("the limits need the criterion's n and c", remedies=[Use("plan", "n,c")])
        assay = MicrobialAssay(math.nan, read_count_limits(limits))  # a verdict does not depend on the spread
        return MicrobialPlan.of(plan_for_size(plan, _ANY_LOT_SIZE), assay)
    if plan is None or not names_procedure(plan):
        return None
    procedure = procedure_of(plan_for_size(plan, _ANY_LOT_SIZE))
    if not (procedure.severities or procedure.judges_readings):
        raise InfluenceError(f"the verdict of the plan {procedure.name} is read off its rule: {procedure.rule}")
    return procedure


def _verdict_numbers(procedure: Procedure | None, **arguments: float | str | None) -> dict[str, float]:
    """Return the numbers that a verdict on readings takes, and refuse any that this plan has no use for."""
    taken = procedure.verdict_keywords if procedure else ()
    idle = {keyword: value for keyword, value in arguments.items() if keyword not in taken}
    _refuse_idle("only a variables plan judges measurements", **idle)
    return {keyword: read_amount(value, keyword) for keyword, value in arguments.items() if value is not None}


def _readings(sample: SampleLike, heading: str | None) -> SampleColumn:
    """Return one lot's readings, from a file, a data frame or a list."""
    if isinstance(sample, str | PathLike):
        return SampleColumn.of(read_sheet(Path(sample), [heading] if heading else []), heading)
    if is_frame(sample):
        return SampleColumn.of(frame_sheet(sample), heading)
    if heading is not None:
        raise InfluenceError("a column is named by its heading in a file", remedies=[LeaveOut("column")])
    return SampleColumn.of_list(sample)


def _is_model(given: object) -> bool:
    """Return whether the first argument is an inspection, and not lots or measurements."""
    if isinstance(given, str | PathLike):
        return Path(given).suffix.lower() not in SUFFIXES
    return not isinstance(given, Iterable)


def _refuse_idle(reason: str, **arguments: object) -> None:
    if given := given_keywords(**arguments):
        raise InfluenceError(f"{reason}, so {listed(given)} would have no effect", remedies=[*map(LeaveOut, given)])


def _staged(plan: PlanLike, lot: Lot) -> Plan:
    """Return a staged plan for this lot."""
    (staged,) = procedure_of(plan_for(lot, plan, None)).staged
    return staged
