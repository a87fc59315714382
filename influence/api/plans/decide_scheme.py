"""The part of `plan_decide` that follows a scheme through a record of lots."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from influence.api.arguments.lots import lot_size_heading, read_headings, refuse_unused_sizes
from influence.api.arguments.plan_terms import plan_for_size, read_plan
from influence.formats.records.groups import grouped
from influence.formats.records.order import in_order
from influence.formats.spreadsheets.lot_records import Records, whole_number
from influence.formats.spreadsheets.rows import folded
from influence.inspection.lots.lot import Lot
from influence.inspection.operating_curves.process import HYPERGEOMETRIC, Process
from influence.inspection.procedures.scheme import NORMAL, Scheme, Standing
from influence.inspection.procedures.scheme_status import LotSeries, SchemeStatus
from influence.model.errors import Fault, Faults, InfluenceError, located, unknown
from influence.model.remedies import Use

_SOURCE = re.compile(r"(vendor|supplier|material|product|part)([ _.-]?(name|no\.?|number|id|code))?")


class SchemeOptions(NamedTuple):
    """The keywords of `plan_decide` that apply only to a scheme."""

    date_column: str | None
    by: str | Sequence[str] | None
    start: str | None
    lot_size: int | None
    lot_size_column: str | None


def follow_scheme(
    scheme: Scheme, records: Records, counts: Sequence[str], lot: Lot | None, options: SchemeOptions
) -> SchemeStatus:
    """Follow each group's lots in order. `counts` are the headings of drawn and found, and `lot` is an inspection's.

    Where a column gives each lot's size, the size that is given otherwise is only that of the next lot.
    """
    lot_size = lot.sampling.lot_size if lot else None
    if options.lot_size is not None:
        lot_size = whole_number(options.lot_size, "the lot size", 1)
    heading = lot_size_heading(records, options.lot_size_column)
    if heading is None and options.lot_size is None and scheme.depends_on_lot_size:
        refuse_unused_sizes(records, counts, Use("lot_size", "N", purpose="to give every lot one size"))
    by = read_headings(options.by or (), records)
    records = in_order(records, options.date_column)
    if records.order_fault:
        raise InfluenceError(records.order_fault)
    notes = list(records.notes)
    if records.sheet is not None and records.dates is None:
        notes.append("The record has no dates, so its first row is taken as the oldest lot.")
    if options.start is None:
        notes.append("The first lot is taken to have been on normal inspection.")
    if by:
        groups, merged = grouped(records, by)
        notes += merged
    else:
        _require_one_source(records)
        groups = {(): records}
    if heading:
        next_lot = "the last one" if lot_size is None else f"{lot_size:,}"
        notes.append(f"Each lot's size is in '{heading}', and the next lot's is taken as {next_lot}.")
    scheme_for = cache(partial(_scheme_for, scheme.name, lot))
    series, faults = [], Faults()
    for labels, lots in groups.items():
        schemes = _scheme_of_each(lots, scheme_for, heading, lot_size)
        today = schemes[-1] if lot_size is None else scheme_for(lot_size)
        standing = _starting(today, options.start)
        with faults.gather():
            series.append(LotSeries.of(labels, lots, schemes, today, standing))
    faults.raise_any()
    return SchemeStatus(series, by, notes)


def _require_one_source(records: Records) -> None:
    """Refuse a record that plainly mixes suppliers or products, each of which switches on its own results."""
    for column, heading in enumerate(records.header):
        if _SOURCE.fullmatch(folded(heading)) and len({folded(str(row[column])) for row in records.rows}) > 1:
            text = f"the column '{heading}' divides the lots, and a scheme follows each supplier and product apart"
            raise InfluenceError(Fault(text, records.source), remedies=[Use("by", heading)])


def _starting(scheme: Scheme, start: str | None) -> Standing:
    severity = (start or NORMAL).strip().lower()
    if severity not in scheme.severities:
        raise InfluenceError(unknown("severity", start, scheme.severities))
    return Standing(severity)


def _scheme_of_each(
    lots: Records, scheme_for: Callable[[int | None], Scheme], heading: str | None, lot_size: int | None
) -> list[Scheme]:
    """Return the scheme for each lot's size, which is under `heading` or else is `lot_size`."""
    schemes = []
    sizes = lots.numbers(heading, whole=True) if heading else [None] * len(lots.rows)
    for size, drawn, line in zip(sizes, lots.drawn.tolist(), lots.lines):
        with located(lots.source, line if heading else None):
            own = lot_size if size is None else whole_number(size, "the lot size", 1)
            if own is not None and drawn > own:
                raise InfluenceError(f"{drawn:,} drawn are more than the lot of {own:,} holds; check both")
            schemes.append(scheme_for(own))
    return schemes


def _scheme_for(name: str, lot: Lot | None, lot_size: int | None) -> Scheme:
    """Return the scheme for lots of this size. A test of Wald's in it is drawn up for an inspection's test."""
    if lot and lot_size:
        process = Process(HYPERGEOMETRIC, lot.sampling._replace(lot_size=lot_size))
        scheme = read_plan(name, process, min(max(lot.most, 1), lot_size))
    else:
        scheme = plan_for_size(name, lot_size)
    assert isinstance(scheme, Scheme)
    scheme.require_within(lot_size)
    return scheme
