"""What a utility counts for in the total: the weight of its criterion, the discount and any half-cycle correction."""

from collections.abc import Mapping

import numpy as np

from influence.model.binding.bound_model import BoundModel
from influence.model.binding.parameters import single_number
from influence.model.budget.limits import MAX_UTILITY
from influence.model.errors import Faults, InfluenceError, listed, unknown
from influence.model.formula.evaluation import evaluate_number
from influence.model.formula.parsing import Cell
from influence.model.formula.scope import Numbers, ParameterValues
from influence.model.nodes import UTILITY, Node
from influence.model.specification.declarations import Periods
from influence.model.specification.specification import Specification

LEAST_ENDLESS_RATE = 1e-6  # under which the equations of a rule's value lose too many digits


def utility_weight(diagram: BoundModel, node: Node, weights: ParameterValues) -> Numbers | None:
    """Return what a node's table is multiplied by, for its criterion and its period, or None if by nothing."""
    factor = discount_factor(diagram, node)
    if not node.criterion:
        return factor
    weight = weights.get(node.criterion, np.float64(0))
    return weight if factor is None else weight * factor


def discount_factor(diagram: BoundModel, node: Node) -> Numbers | None:
    """Return what a node's table is multiplied by for its period, or None if by nothing."""
    periods = diagram.model.periods
    if periods is None or node.kind != UTILITY or not node.period:
        return None
    is_halved = node.template in periods.half_cycle and node.period in (1, diagram.period_count)
    if periods.discount is None:
        return np.float64(0.5) if is_halved else None
    factor = (1 + evaluate_number(periods.rate_of(node.criterion), diagram.values)) ** (1.0 - node.period)
    return factor / 2 if is_halved else factor


def check_discount(diagram: BoundModel, faults: Faults) -> None:
    """Note rates that are not one for each criterion, or that give no finite factor in some period."""
    periods = diagram.model.periods
    if periods is None:
        return
    with faults.gather(periods.line, "periods"):
        if periods.half_cycle:
            _require_two_ends(diagram, periods)
        if periods.discount is not None:
            _require_sound_rates(diagram, periods)
        if diagram.model.is_endless and not faults.found:
            endless_factor(diagram)
            if diagram.has_continuous_nodes:
                raise InfluenceError("with no last period every node needs states; list them, or set a count")


def endless_factor(diagram: BoundModel) -> float:
    """Return what each of endless periods counts for beside the one before, or refuse rates that give no such one."""
    periods = diagram.model.periods
    assert periods is not None
    criteria = {utility.criterion for utility in periods.utilities.values()} or {None}
    rates = {single_number(periods.rate_of(criterion), diagram.values) for criterion in criteria}
    if min(rates) < LEAST_ENDLESS_RATE:
        raise InfluenceError(
            f"with no last period the total is finite only under a positive discount, of {LEAST_ENDLESS_RATE:g} or "
            "more; write one, such as 'discount: 3%', or set a count"
        )
    if len(rates) > 1:
        raise InfluenceError(
            "under different rates of discount the best rule changes from period to period, so there must be a last "
            "one; give all criteria one rate, or set a count"
        )
    return 1 / (1 + rates.pop())


def _require_two_ends(diagram: BoundModel, periods: Periods) -> None:
    """Refuse a half-cycle correction of anything but repeated utilities that have a first period and a later last."""
    for name in periods.half_cycle:
        if name not in periods.utilities:
            raise InfluenceError(f"half_cycle has an {unknown('utility of the periods,', name, periods.utilities)}")
    if diagram.model.is_endless or diagram.period_count < 2:
        raise InfluenceError("half_cycle halves the first period and the last; set a count from 2, or remove it")


def _require_sound_rates(diagram: BoundModel, periods: Periods) -> None:
    for rate in _stated_rates(diagram.model, periods):
        value = evaluate_number(rate, diagram.values)
        if not all(np.isfinite(each).all() for each in diagram.values.values()):
            return  # a parameter has a fault of its own
        if not (np.isfinite(value) & (value > -1)).all():
            raise InfluenceError(f"the discount is {np.min(value):g}, but must be a rate above -100%, such as 3%")
        if (1 - diagram.period_count) * np.log1p(np.min(value)) > np.log(MAX_UTILITY):
            raise InfluenceError(f"a discount of {np.min(value):g} makes the last period count too much; raise it")


def _stated_rates(model: Specification, periods: Periods) -> list[Cell]:
    if not isinstance(periods.discount, Mapping):
        return [periods.rate_of(None)]
    if not model.criteria:
        raise InfluenceError("the model has no criteria, so its discount is a single rate, such as 3%")
    for name in periods.discount:
        if name not in model.criteria:
            raise InfluenceError(unknown("criterion", name, model.criteria))
    used = {utility.criterion for utility in periods.utilities.values()}
    if missing := [name for name in model.criteria if name in used and name not in periods.discount]:
        raise InfluenceError(f"the discount has no rate for {listed(missing)}; add one, which may be 0")
    return list(periods.discount.values())
