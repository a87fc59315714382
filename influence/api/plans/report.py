"""The keywords of `report` that are about sampling plans. The plans' own modules are imported only if one applies."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from influence.api.arguments.values import Rate, as_list
from influence.engine import Problem
from influence.inspection.open_lot import require_open_lot
from influence.model.errors import InfluenceError
from influence.model.strategy import Strategy

if TYPE_CHECKING:
    from influence.analysis.report.plan_contents import PlanContents
    from influence.api.arguments.plan_terms import PlanLike


class PlanRequest(NamedTuple):
    """The keywords as they were given."""

    plan: "PlanLike | None"
    against: "PlanLike | Sequence[PlanLike]"
    lots_per_year: int | None
    batch: int | None
    aql: Rate | None
    rql: Rate | None
    alpha: Rate | None
    beta: Rate | None

    @property
    def _numbers(self) -> dict[str, Rate]:
        """The keywords that were given, other than the plans."""
        given = self._asdict().items()
        return {name: value for name, value in given if name not in ("plan", "against") and value is not None}

    @property
    def is_given(self) -> bool:
        """Whether any was given, so that a model without plans has to be refused."""
        return self.plan is not None or bool(as_list(self.against)) or bool(self._numbers)

    def options(self) -> list[str]:
        """Return the request as the words of a command."""
        words = [] if self.plan is None else ["--plan", _typed(self.plan)]
        for name, value in self._numbers.items():
            words += [f"--{name.replace('_', '-')}", str(value)]
        return [*words, *self._against_options()]

    def analysis_options(self) -> tuple[str, ...]:
        """Return the words with which an analysis follows the same plan."""
        return "--plan", _typed("sequential" if self.plan is None else self.plan), *self._against_options()

    def _against_options(self) -> list[str]:
        if not as_list(self.against):
            return []
        from influence.api.arguments.plan_terms import listed_plans

        return [word for plan in listed_plans(self.against) for word in ("--against", _typed(plan))]

    def contents(self, problem: Problem, policies: Mapping[str, Strategy]) -> "PlanContents":
        """Compare the plans, and return what the report on the one that is asked for holds."""
        from influence.analysis.report.plan_contents import PlanContents
        from influence.api.arguments.plan_terms import OPTIMISED, plan_for
        from influence.api.plans.optimize import compare_plans

        risks = {"aql": self.aql, "rql": self.rql, "alpha": self.alpha, "beta": self.beta}
        plans = compare_plans(require_open_lot(problem), self.against, self.lots_per_year, self.batch, **risks)
        if self.plan is None and plans.limited:
            return PlanContents.of(plans, plans.limited.plan, policies, is_chosen=False, find_plan=None)
        if self.plan is not None and self.plan not in OPTIMISED:
            typed = plan_for(plans.lot, self.plan, self.batch)
            return PlanContents.of(plans, typed, policies, is_chosen=True, find_plan=None)
        kinds = {"single": plans.single, "double": plans.double, "sequential": plans.sequential}
        best = plans.best if self.plan is None else kinds[str(self.plan)]
        if best is None:
            raise InfluenceError("the search for the best double plan is past the limits", remedies=["lower max_draws"])
        find_plan = partial(plan_for, plan=self.plan or "sequential", batch=self.batch)
        return PlanContents.of(plans, best.plan, policies, is_chosen=self.plan is not None, find_plan=find_plan)


def _typed(plan: "PlanLike") -> str:
    """Return a plan as it is typed or, if it cannot be, its name."""
    from influence.api.arguments.plan_terms import is_pair, read_plan
    from influence.inspection.operating_curves.process import Process
    from influence.model.distributions.lot_sampling import Sampling

    if isinstance(plan, str):
        return plan
    if is_pair(plan):
        return ",".join(map(str, plan))
    rule = read_plan(plan, Process.of_lot(Sampling(0)), None)  # which is a plan already, and so needs no lot
    return rule.text or rule.name
