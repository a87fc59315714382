"""Following a scheme through a record of lots, to the severity and the plan that apply today."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import frozen

from influence.formats.spreadsheets.lot_records import Records
from influence.formats.spreadsheets.rows import Entry
from influence.inspection.plans.adviser import KEEP_DRAWING
from influence.inspection.plans.plan import ACCEPTS, GO_ON, REJECTS, Plan
from influence.inspection.plans.procedure import Severity
from influence.inspection.procedures.scheme import Scheme, Standing
from influence.model.display import Displayed
from influence.model.errors import Faults, InfluenceError, listed
from influence.model.json_types import JsonObject

ACTIONS = {ACCEPTS: "accept", REJECTS: "reject", GO_ON: KEEP_DRAWING}
SKIP = "skipped"


class FollowedLot(NamedTuple):
    """One lot under a scheme. `severity` is the one that was due, and `judged_on` the one whose sample it had."""

    severity: str
    judged_on: str
    action: str
    draw_next: int
    next_severity: str
    discontinues: bool


class LotSeries(NamedTuple):
    """The lots of one supplier and product, oldest first, and where the `scheme` for the next lot stands."""

    labels: tuple[str, ...]
    records: Records
    lots: list[FollowedLot]
    scheme: Scheme
    standing: Standing

    @classmethod
    def of(
        cls, labels: tuple[str, ...], records: Records, schemes: Sequence[Scheme], today: Scheme, standing: Standing
    ) -> "LotSeries":
        """Follow the lots from a `standing`. Each has its own scheme, since its sample depends on its size."""
        lots, faults = [], Faults(records.source)
        rows = zip(schemes, records.drawn.tolist(), records.found.tolist(), records.lines)
        for number, (scheme, drawn, found, line) in enumerate(rows, 1):
            with faults.gather(line, None if line else f"lot {number}"):
                lot, standing = _follow(scheme, standing, drawn, found, is_last=number == len(schemes))
                lots.append(lot)
        faults.raise_any()
        return cls(labels, records, lots, today, standing)

    @property
    def severity(self) -> Severity:
        """How the next lot is inspected."""
        return self.scheme.severities[self.standing.severity]

    @property
    def is_discontinued(self) -> bool:
        """Whether the last lot ended acceptance under the scheme."""
        return self.lots[-1].discontinues

    def places(self, holds: Callable[[FollowedLot], bool]) -> list[str]:
        """Return where the lots of which something holds are in the record."""
        lines = enumerate(zip(self.records.lines, self.lots), 1)
        return [f"line {line}" if line else f"lot {number}" for number, (line, lot) in lines if holds(lot)]

    def to_dict(self) -> JsonObject:
        header = self.records.header
        return {
            "group": self.labels,
            "severity": self.standing.severity,
            "today": self.severity.to_dict(),
            "discontinued": self.is_discontinued,
            "outlook": self.scheme.outlook(self.standing),
            **self.scheme.to_dict(),
            "lots": [
                {**lot._asdict(), "columns": dict(zip(header, cells))}
                for lot, cells in zip(self.lots, self.records.rows)
            ],
        }


def _follow(scheme: Scheme, standing: Standing, drawn: int, found: int, is_last: bool) -> tuple[FollowedLot, Standing]:
    """Return what the scheme makes of one lot, and where it then stands."""
    due = standing.severity
    own = scheme.severities[due]
    if not drawn and own.frequency < 1:
        return FollowedLot(due, due, SKIP, 0, due, False), standing
    # A lot with the sample of another severity was judged by that one's numbers.
    sampled_for = [name for name in (due, *scheme.severities) if drawn in scheme.severities[name].plan.draws]
    judged_on = next(iter(sampled_for), due)
    plan, passing, _ = scheme.severities[judged_on]
    action, more = plan.step(drawn, found)
    if action == GO_ON:
        if not is_last or drawn > plan.most_draws:
            raise InfluenceError(
                f"{found:,} found in {drawn:,} gives no verdict, since on {due} the scheme draws {plan.most_draws:,}",
                remedies=[
                    "check the sample, the lot's size and the plan",
                    "remove a lot that was inspected under another",
                ],
            )
        return FollowedLot(due, judged_on, KEEP_DRAWING, more, due, False), standing
    has_passed = passing.step(drawn, found)[0] == ACCEPTS
    standing = scheme.as_inspected(standing, judged_on)
    after = scheme.after(standing, has_passed)
    stops = scheme.discontinues(standing, has_passed)
    return FollowedLot(due, judged_on, ACTIONS[action], 0, after.severity, stops), after


@frozen(eq=False, repr=False)
class SchemeStatus(Displayed):
    """Where a scheme stands after a record of lots.

    Attributes:
        series: A `LotSeries` for each group of the record, or one for all of it.
        by: The headings of the columns that divide the record.
        severity: The severity that applies to the next lot of the first series.
        plan: The plan that gives its verdict.
        action: The verdict on the last lot of that series.
    """

    series: Sequence[LotSeries]
    by: Sequence[str]
    notes: Sequence[str]

    @property
    def severity(self) -> str:
        return self.series[0].standing.severity

    @property
    def plan(self) -> Plan:
        return self.series[0].severity.plan

    @property
    def action(self) -> str:
        return self.series[0].lots[-1].action

    @property
    def warnings(self) -> list[str]:
        """Where the record departs from the scheme."""
        warnings = []
        if other := [place for each in self.series for place in each.places(lambda lot: lot.judged_on != lot.severity)]:
            warnings.append(
                f"some lots had the sample of a severity that was not due, and are judged by it: {listed(other)}"
            )
        stops = [
            f"{own[0]} ({' / '.join(each.labels)})" if self.by else own[0]
            for each in self.series
            if (own := each.places(lambda lot: lot.discontinues))
        ]
        if stops:
            warnings.append(
                f"the scheme first discontinues acceptance at {listed(stops)}; any later lots resume on tightened"
            )
        return warnings

    @property
    def header(self) -> list[str]:
        """The user's columns, and then ours."""
        return self.series[0].records.header_with(FollowedLot._fields)

    def rows(self) -> list[list[Entry]]:
        """Return the rows to export."""
        return [[*cells, *lot] for each in self.series for cells, lot in zip(each.records.rows, each.lots)]

    def to_dict(self) -> JsonObject:
        """Return the status as JSON: that of the one series, or else `groups`."""
        shared: JsonObject = {"plan": self.series[0].scheme.name, "notes": list(self.notes), "warnings": self.warnings}
        if self.by:
            return {**shared, "by": list(self.by), "groups": [each.to_dict() for each in self.series]}
        return {**shared, "action": self.action, **self.series[0].to_dict()}

    def __repr__(self) -> str:
        return f"SchemeStatus(severity={self.severity!r}, series={len(self.series)})"
