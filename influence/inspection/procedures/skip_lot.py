"""Skip-lot sampling (Dodge and Perry's SkSP-2): once a supplier has qualified, only some lots are inspected."""

from collections.abc import Mapping

from attrs import frozen

from influence.formats.spreadsheets.lot_records import whole_number
from influence.inspection.plans.procedure import PlanContext, Severity
from influence.inspection.procedures.scheme import NORMAL, BySeverity, Scheme, Standing
from influence.model.errors import InfluenceError
from influence.model.json_types import JsonObject

SKIPPING = "skipping"
FORM = "write skiplot:LOTS,SHARE,PLAN as in skiplot:5,25%,125,3"


@frozen(eq=False)
class SkipLot(Scheme):
    """After `clearance` lots accepted in a row, a random share of lots is inspected, until one is rejected."""

    name: str
    severities: Mapping[str, Severity]
    clearance: int

    title = "Skip-lot plan"

    @property
    def frequency(self) -> float:
        """The share of lots that are inspected while skipping."""
        return self.severities[SKIPPING].frequency

    @property
    def rule(self) -> str:
        return (
            f"inspect every lot with {self.severities[NORMAL].plan.name}; after {self.clearance:,} accepted in a row, "
            f"only a random {100 * self.frequency:.4g}% of lots, until one is rejected"
        )

    @property
    def notes(self) -> list[str]:
        return ["Skipped lots are accepted. The figures are long-run averages over all lots, skipped ones included."]

    def after(self, standing: Standing, has_passed: bool) -> Standing:
        if not has_passed:
            return Standing()
        if standing.severity == SKIPPING:
            return standing
        passed = standing.passed + 1
        return Standing(SKIPPING if passed >= self.clearance else NORMAL, passed)

    def shares(self, passing: BySeverity) -> BySeverity:
        # Among the inspected lots, those after `clearance` acceptances each stand for 1 / frequency lots.
        cleared = passing[NORMAL] ** self.clearance
        skipping = cleared / (cleared + self.frequency * (1 - cleared))
        return {NORMAL: 1 - skipping, SKIPPING: skipping}

    def outlook(self, standing: Standing) -> str:
        if standing.severity == SKIPPING:
            return "One rejection ends the skipping."
        return f"Skipping starts after {self.clearance - standing.passed:,} more accepted in a row."

    def to_dict(self) -> JsonObject:
        return {"clearance": self.clearance, "frequency": self.frequency, **super().to_dict()}


def read(arguments: list[str], context: PlanContext) -> SkipLot:
    """Read the lots that qualify, the share that is then inspected, and the staged plan."""
    if len(arguments) < 3:
        raise InfluenceError(FORM)
    clearance = whole_number(arguments[0], "the number of lots accepted in a row", 1)
    frequency = context.rate(arguments[1], "the share of lots inspected")
    if not frequency:
        raise InfluenceError("some lots must be inspected, or skipping never ends; give a share such as 25%")
    if ":" in arguments[2] and not arguments[2].lower().startswith("wald:"):
        raise InfluenceError(f"the lots that are inspected need one plan on counts, such as 125,3; {FORM}")
    plan = context.staged(",".join(arguments[2:]))
    severities = {NORMAL: Severity(plan, plan), SKIPPING: Severity(plan, plan, frequency)}
    return SkipLot(f"skiplot:{','.join(arguments)}", severities, clearance)
