"""Reading a document of the native format, which comes from YAML, JSON or a dictionary."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from influence.formats.native.definitions import read_by_period, read_definition
from influence.formats.native.documents import TypedList, parse_yaml
from influence.formats.native.fields import DESCRIBED, Description, Fields, is_list, name_of, names_of, text_of
from influence.formats.native.parameters import read_parameters
from influence.model.binding.parameters import require_few_states
from influence.model.binding.room import require_room_to_bind
from influence.model.budget.limits import MAX_NODES, Limits
from influence.model.diagram import Model, bind
from influence.model.errors import Faults, InfluenceError, LimitError
from influence.model.formula.parsing import Cell, parse_cell
from influence.model.formula.slips import require_whole_items
from influence.model.formula.state_arrays import TRUTHS
from influence.model.remedies import Ask
from influence.model.specification.declarations import (
    Chance,
    Criterion,
    Decision,
    Nodes,
    OptionalTest,
    Periods,
    Range,
    States,
    Utility,
)
from influence.model.specification.definitions import Definition
from influence.model.specification.diagnosis import Diagnosis, read_condition
from influence.model.specification.immutable import FrozenDict
from influence.model.specification.requirements import Requirement
from influence.model.specification.specification import memory_named
from influence.model.tables.node_values import is_continuous_definition

FORMAT = "1"
TOP_KEYS = (
    "format",
    "title",
    "unit",
    "memory",
    "parameters",
    "criteria",
    "periods",
    "inspection",
    "require",
    "accuracy",
)
GROUPS = ("chance", "formulas", "decisions", "utilities")
UTILITY_FORMS = ("table", "value", "split")


class _NodeGroups(Description):
    """The keywords that a model and its periods share."""

    chance: dict[str, Chance]
    formulas: dict[str, Chance]
    decisions: dict[str, Decision]
    utilities: dict[str, Utility]


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a YAML file."""
    faults = Faults(str(path))
    return from_document(parse_yaml(data, faults), faults, limits)


def from_document(document: object, faults: Faults, limits: Limits) -> Model:
    """Return a checked model, or raise with every fault, of syntax and of meaning alike."""
    top = Fields(document, faults)
    if top.get("format", text_of, FORMAT) not in (FORMAT, f"{FORMAT}.0"):
        top.fault(f"this release reads format {FORMAT} only; upgrade influence", "format")
        faults.raise_any()
    top.allow([*TOP_KEYS, *GROUPS, *DESCRIBED])
    model = Model(
        title=top.get("title", text_of, ""),
        unit=top.get("unit", text_of, ""),
        memory=top.get("memory", lambda raw: memory_named(text_of(raw)), "perfect"),
        parameters=read_parameters(top.inner("parameters")),
        criteria={name: _criterion(fields) for name, fields in top.inner("criteria").named()},
        periods=_periods(top.inner("periods", "periods")) if "periods" in top else None,
        require=_requirements(top),
        accuracy=_accuracy(top.inner("accuracy", "accuracy")) if "accuracy" in top else None,
        source=faults.file,
        **_nodes(top, repeated=False),
    )
    if "inspection" in top.raw:
        from influence.formats.native.inspection import with_inspection

        model = with_inspection(model, top)
    if not (model.declared() or model.periods or faults.found):
        remedies = ("add some under chance, decisions or utilities", Ask("init", "for an example"))
        faults.add("there are no nodes", remedies=remedies)
    require_room_to_bind(model, {}, limits)
    if any(map(_has_gaps, model.node_groups)):
        from influence.formats.native.data_frames import FrameFiller
        from influence.formats.spreadsheets.node_tables import with_tables

        model = with_tables(FrameFiller(model, faults, limits).filled(), faults, limits)
    if faults.found:
        bind(model, faults=faults)  # adds the faults of meaning, and raises all
    if model.accuracy:
        model.checked().with_accuracy(model.accuracy)
    return model.checked()


def _has_gaps(nodes: Nodes) -> bool:
    """Return whether a definition lacks numbers, as one does that names a spreadsheet or holds a DataFrame."""
    both: list[Chance | Utility] = [*nodes.chance.values(), *nodes.formulas.values(), *nodes.utilities.values()]
    return any(not each.is_complete for node in both for each in (node.definition, node.first) if each)


def _requirements(top: Fields) -> tuple[Requirement, ...]:
    """Return the list under `require`; a single text may stand alone."""
    line, requirements = top.line_of("require"), []
    for raw in top.get("require", lambda raw: list(raw) if is_list(raw) else [raw], []):
        with top.faults.gather(line, "require"):
            requirements.append(Requirement.parse(text_of(raw), line))
    return tuple(requirements)


def _accuracy(fields: Fields) -> Diagnosis | None:
    fields.allow(["condition", "choice"])
    condition, choice = (fields.require(key, read_condition, None) for key in ("condition", "choice"))
    return Diagnosis(condition, choice, fields.line) if condition and choice else None


def _criterion(fields: Fields) -> Criterion:
    fields.allow(["unit", "weight", *DESCRIBED])
    return Criterion(
        unit=fields.get("unit", text_of, ""), weight=fields.get("weight", parse_cell, 1.0), **fields.described()
    )


def _periods(fields: Fields) -> Periods:
    fields.allow(["count", "discount", "half_cycle", *GROUPS, *DESCRIBED])
    count = fields.require("count", parse_cell, 1.0)
    nodes = _nodes(fields, repeated=True)
    half_cycle = fields.get("half_cycle", partial(_corrected, nodes["utilities"]), ())
    return Periods(count=count, discount=_discount(fields), half_cycle=half_cycle, **nodes)


def _corrected(utilities: Iterable[str], raw: object) -> tuple[str, ...]:
    """Return the utilities that get a half-cycle correction: all or none, or those that are listed."""
    if is_list(raw) or text_of(raw).casefold() not in TRUTHS:
        return names_of(raw)
    return tuple(utilities) if TRUTHS[text_of(raw).casefold()] else ()


def _discount(fields: Fields) -> Cell | Mapping[str, Cell] | None:
    """Return the periods' one rate, or that of each criterion."""
    if isinstance(fields.raw.get("discount"), Mapping):
        return FrozenDict(fields.inner("discount").each(parse_cell, 0.0))
    return fields.get("discount", parse_cell, None)


def _nodes(fields: Fields, repeated: bool) -> _NodeGroups:
    """Return the nodes of a model or, if `repeated`, of its periods."""
    chance = fields.inner("chance")
    decisions = fields.inner("decisions")
    utilities = fields.inner("utilities")
    formulas = fields.inner("formulas")
    count = len(chance.raw) + len(formulas.raw) + len(decisions.raw) + len(utilities.raw)
    if count > MAX_NODES:
        raise LimitError(f"{count:,} nodes are over the limit of {MAX_NODES:,}")
    extra = (*DESCRIBED, "first") if repeated else DESCRIBED
    return {
        "chance": {name: _chance(node, extra) for name, node in chance.named()},
        "formulas": {text_of(key): _formula(formulas, key, extra) for key in formulas.raw},
        "decisions": {name: _decision(node) for name, node in decisions.named()},
        "utilities": {name: _utility(node, extra) for name, node in utilities.named()},
        **fields.described(),
    }


def _chance(fields: Fields, extra: tuple[str, ...]) -> Chance:
    definition = read_definition(fields, ["states", *extra])
    if definition.is_complete and "states" not in fields and not is_continuous_definition(definition):
        fields.fault("'states' is missing; list them, as in states: [low, high]")
    return Chance(states=_states(fields, "states"), definition=definition, first=_first(fields), **fields.described())


def _formula(formulas: Fields, key: object, extra: tuple[str, ...]) -> Chance:
    """Return the named formula under a key: its text alone, or a mapping that has that as its `value`."""
    with formulas.faults.gather(formulas.line_of(key)):
        name_of(key)
    if isinstance(formulas.raw[key], Mapping):
        fields = formulas.inner(key, text_of(key))
    else:
        fields = Fields({"value": formulas.raw[key]}, formulas.faults, formulas.line_of(key), text_of(key))
    if "by_period" in fields.raw and "first" in extra:
        return Chance(definition=read_by_period(fields), **fields.described())
    fields.require("value", parse_cell, 0.0)
    definition = read_definition(fields, extra, ("value",))
    return Chance(definition=definition, first=_first(fields, ("value",)), **fields.described())


def _decision(fields: Fields) -> Decision:
    fields.allow(["options", "observes", "tests", "max_tests", *DESCRIBED])
    if "max_tests" in fields and "tests" not in fields:
        fields.fault("'max_tests' limits the tests of this decision, and it has none; add 'tests'", "max_tests")
    return Decision(
        options=_states(fields, "options"),
        observes=fields.get("observes", names_of, ()),
        tests=_tests(fields),
        max_tests=fields.get("max_tests", parse_cell, None),
        **fields.described(),
    )


def _tests(decision: Fields) -> dict[str, OptionalTest]:
    """Return a decision's tests. Those that have neither a cost nor an order may simply be listed."""
    if not isinstance(decision.raw.get("tests"), Mapping):
        return dict.fromkeys(decision.get("tests", names_of, ()), OptionalTest(line=decision.line_of("tests")))
    tests = {}
    for name, fields in decision.inner("tests").named():
        fields.allow(["cost", "after"])
        cost = fields.get("cost", parse_cell, None)
        if isinstance(cost, float) and cost < 0:
            fields.fault(f"a test's cost is taken off the total, so write it as {-cost:g}", "cost")
        tests[name] = OptionalTest(cost=cost, after=fields.get("after", names_of, ()), line=fields.line)
    return tests


def _utility(fields: Fields, extra: tuple[str, ...]) -> Utility:
    return Utility(
        definition=read_definition(fields, ["criterion", *extra], UTILITY_FORMS),
        first=_first(fields, UTILITY_FORMS),
        criterion=fields.get("criterion", text_of, None),
        **fields.described(),
    )


def _first(fields: Fields, forms: tuple[str, ...] = ()) -> Definition | None:
    """Return the definition for the first period, if the node has one."""
    return read_definition(fields.inner("first"), forms=forms) if "first" in fields else None


def _states(fields: Fields, key: str) -> States:
    """Return the list or the range of states under a key."""
    if not isinstance(fields.raw.get(key), Mapping):
        return fields.get(key, _state_list, ())
    span = fields.inner(key)
    span.allow(["from", "to", "step"])
    return Range(
        span.require("from", parse_cell, 0.0), span.require("to", parse_cell, 0.0), span.get("step", parse_cell, 1.0)
    )


def _state_list(raw: object) -> tuple[str, ...]:
    if getattr(raw, "ndim", 0) == 1 and isinstance(raw, Iterable):  # an array, or a pandas Index or Series
        raw = list(raw)
    if not is_list(raw) or not len(raw):
        raise InfluenceError("write a list such as [low, high], or a range such as {from: 0, to: 10}")
    require_few_states(len(raw))
    if isinstance(raw, TypedList):
        require_whole_items(raw.typed)
    return names_of(raw)
