"""The main tables of sampling plans and of records of lots."""

import math
import re
from collections.abc import Mapping, Sequence

import pandas as pd
from attrs import evolve

from influence.analysis.report.plan_contents import PlanContents
from influence.analysis.suppliers.group_plans import GroupPlans
from influence.formats.spreadsheets.lot_records import Records
from influence.formats.spreadsheets.numbers import NumberReader
from influence.formats.spreadsheets.sheets import Sheet
from influence.inspection.operating_curves.assessment import Assessment
from influence.inspection.operating_curves.design import Design
from influence.inspection.plans.comparison import PlanComparison
from influence.inspection.plans.deciding import Verdicts
from influence.inspection.pooling.pool_comparison import PoolComparison
from influence.inspection.prior_fitting.group_fits import GroupFits
from influence.inspection.procedures.microbial import MicrobialVerdict
from influence.inspection.procedures.scheme_status import SchemeStatus
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject
from influence.reporting.frames.records import Record, frame_of
from influence.reporting.frames.registry import listed_in, main_table

KINDS_OF_PLAN = ("no_test", "single", "double", "sequential", "limited", "perfect_information")
CODE = re.compile(r"^0\d|^\d{16}|[a-zA-Z]")  # like 007 or 12E3, which would not be the same as a number


@main_table.register
def _assessment(result: Assessment) -> pd.DataFrame:
    frames = [_points(each) for each in result.plans]
    if not result.others:
        return frames[0]
    return pd.concat(frames, keys=[each.plan.name for each in result.plans], names=["plan"])


@main_table.register
def _design(design: Design) -> pd.DataFrame:
    return _points(design.assessment)


def _points(assessment: Assessment) -> pd.DataFrame:
    points = assessment.listed_points()
    return frame_of(points, next(iter(points[0])))


@main_table.register
def _plans(result: PlanComparison) -> pd.DataFrame:
    return _by_name(result.to_dict(), KINDS_OF_PLAN, "name")


@main_table.register
def _plan_report(contents: PlanContents) -> pd.DataFrame:
    return _plans(contents.plans)


@main_table.register
def _pools(result: PoolComparison) -> pd.DataFrame:
    return _by_name(result.to_dict(), list(result.by_kind), "design")


def _by_name(content: JsonObject, kinds: Sequence[str], name_key: str) -> pd.DataFrame:
    """Return a row for the best of each kind that there is, and then one for each that it is compared `against`."""
    best = [{**figures, "name": kind} for kind in kinds if isinstance(figures := content[kind], Mapping)]
    return frame_of([*best, *({**each, "name": each[name_key]} for each in listed_in(content, "against"))], "name")


@main_table.register(GroupFits)
@main_table.register(GroupPlans)
def _groups(result: GroupFits | GroupPlans) -> pd.DataFrame:
    header, rows = result.table()
    by = len(result.by if isinstance(result, GroupFits) else result.fits.by)
    frame = frame_of(dict(zip(header[by:], row[by:])) for row in rows)
    return frame.set_index([pd.Index([row[at] for row in rows], name=header[at]) for at in range(by)]) if by else frame


@main_table.register
def _verdicts(result: Verdicts) -> pd.DataFrame:
    return _lots([result.records], [advice._asdict() for advice in result.advice])


@main_table.register
def _scheme_status(result: SchemeStatus) -> pd.DataFrame:
    lots = [
        {"drawn": drawn, "found": found, **lot._asdict()}
        for each in result.series
        for drawn, found, lot in zip(each.records.drawn, each.records.found, each.lots)
    ]
    return _lots([each.records for each in result.series], lots)


@main_table.register
def _microbial_verdict(result: MicrobialVerdict) -> pd.DataFrame:
    units = (
        {"unit": number, "count": count.text, "lowest": count.lowest, "highest": count.highest, "class": name}
        for number, (count, name) in enumerate(zip(result.counts, result.classes), 1)
    )
    return frame_of(units, "unit")


def _lots(records: Sequence[Records], findings: Sequence[Record]) -> pd.DataFrame:
    """Return the user's columns, and then what was found for each lot under names that she has not taken."""
    own = pd.DataFrame([row for each in records for row in each.rows], columns=records[0].header)
    if sheets := [each.sheet for each in records if each.sheet]:
        sheet = evolve(sheets[0], rows=[row for each in sheets for row in each.rows])
        for column in range(len(sheet.header)):
            if (numbers := _numbers(sheet, column)) is not None:
                own.isetitem(column, numbers)
    found = frame_of(findings)
    found = found.drop(columns=[name for name in ("drawn", "found") if found[name].equals(own.get(name))])
    return pd.concat([own, found], axis=1).set_axis(records[0].header_with(found.columns), axis=1)


def _numbers(sheet: Sheet, column: int) -> pd.Series | None:
    """Return a column of the user's as numbers, or None unless each cell that is filled is plainly one."""
    if any(column not in row.typed and CODE.search(row.cells[column]) for row in sheet.rows):
        return None
    reader = NumberReader(sheet, [column])
    try:
        numbers = [reader.read(row, column) if row.cells[column] else math.nan for row in sheet.rows]
    except InfluenceError:
        return None
    return pd.Series(numbers, dtype=int if all(each.is_integer() and abs(each) < 2**53 for each in numbers) else float)
