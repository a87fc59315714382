"""The smallest microbiological plan within given risks."""

import numpy as np

from influence.inspection.operating_curves.design import first_passing
from influence.inspection.operating_curves.process import Process
from influence.inspection.operating_curves.risk_points import RiskPoints
from influence.inspection.plans.plan import MOST_DRAWS
from influence.inspection.procedures.microbial import MicrobialAssay, MicrobialPlan
from influence.model.errors import InfluenceError

_MOST_TRIED_C = 200


def smallest_microbial_plan(assay: MicrobialAssay, process: Process, risks: RiskPoints, c: int | None) -> MicrobialPlan:
    """Return the fewest units that keep the risks, whose qualities are mean log concentrations.

    Without `c`, it is the least that keeps the producer's risk, or 0 if there is no acceptable quality.
    """
    if risks.aql is None:  # nothing then holds the producer's risk, so false alarms would shrink the sample
        process = process.without_false_alarms()

    def plan_of(n: int, c: int) -> MicrobialPlan:
        return MicrobialPlan(f"{n},{c}", n, c, assay)

    def accepted(n: int, c: int, mean: float | None) -> float:
        return plan_of(n, c).acceptance(process, np.array([mean])).item()

    def size_for(c: int) -> int:
        return first_passing(lambda n: accepted(n, c, risks.rql) <= risks.beta, c + 1, MOST_DRAWS)

    for number in range(_MOST_TRIED_C + 1) if c is None else [c]:
        n = size_for(number)
        if n > MOST_DRAWS:
            raise InfluenceError(
                f"no plan of up to {MOST_DRAWS:,} units rejects such lots often enough",
                remedies=["test larger units, or lower the limit", "allow a larger risk"],
            )
        if c is not None or risks.aql is None or accepted(n, number, risks.aql) >= 1 - risks.alpha:
            return plan_of(n, number)
    raise InfluenceError(
        f"no plan with a c of up to {_MOST_TRIED_C} meets both risk points",
        remedies=["move the AQL and the RQL apart", "allow larger risks"],
    )
