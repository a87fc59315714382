"""Writing a model in another format."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import evolve, frozen

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.scenario import CheckedScenario, Setting, read_scenario
from influence.api.arguments.values import read_path
from influence.api.models import ModelLike, PathName
from influence.formats import model_text
from influence.formats.common.notes import MemoryNote
from influence.formats.files import write_file
from influence.formats.registry import WRITABLE
from influence.model.continuous.binning import with_listed_states, written_nodes
from influence.model.diagram import Model
from influence.model.errors import listed
from influence.model.formula.parsing import parse_cell
from influence.model.specification.specification import Memory


@frozen
class Conversion:
    """The file that was written. `notes` say what was assumed in reading, and what changed form in writing."""

    output: Path
    notes: tuple[str, ...]


@checks_keywords
def convert(
    model: ModelLike,
    output: PathName,
    *,
    set: Mapping[str, Setting] | None = None,
    memory: Memory | None = None,
    ignore_require: bool = False,
) -> Conversion:
    """Write a model in another format, with the same meaning, but never over the model's own files.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        output: The file to write. Its extension names the format: .yaml, .json, .net, .xdsl or .bifxml.
        set: New values for parameters, by name.
        memory: What decisions remember, "perfect" or "limited", in place of the model's own.
        ignore_require: Leave out the model's requirements, which only .yaml and .json can hold.

    Returns:
        The file that was written, and `notes` on what was assumed or changed form.

    Example:
        >>> influence.convert("oil", "oil.xdsl").output.name
        'oil.xdsl'
    """
    scenario = read_scenario({"set": set, "memory": memory, "ignore_require": ignore_require})
    model = scenario.loaded(model)
    path = read_path(output, "output")
    if scenario.settings or scenario.memory:
        model = _with_scenario(model, scenario)
    write_file(path, model_text(model, path.suffix), model.files)
    notes = list(model.notes)
    if scenario.memory:
        notes = [note for note in notes if not isinstance(note, MemoryNote)]
    extension = path.suffix.lower()
    if not WRITABLE[extension].is_native:
        notes += _changes(model, extension)
    return Conversion(path, tuple(notes))


def _with_scenario(model: Model, scenario: CheckedScenario) -> Model:
    """Return the model with the scenario's settings and memory, once they are checked."""
    diagram = scenario.bound(model)
    parameters = dict(model.parameters)
    for name, setting in scenario.settings.items():
        parameters[name] = evolve(parameters[name], value=parse_cell(setting))
    return evolve(model, parameters=parameters, memory=diagram.memory)


def _changes(model: Model, extension: str) -> Iterator[str]:
    """Yield a note on each part of the model that changes form in another tool's format."""
    diagram = model.diagram
    if model.parameters:
        yield f"The parameters {listed(model.parameters)} are fixed at their present values."
    if model.with_drawn_counts is not model:
        yield "Counts become probabilities, which no longer say how sure they are."
    if continuous := [node for node in written_nodes(with_listed_states(diagram)) if node.is_continuous]:
        binned = listed(f"{node.name} ({len(node.states)})" for node in continuous)
        yield (
            f"Each continuous node is binned into so many intervals: {binned}. "
            "Answers from the file are therefore rougher, by an amount that is not known."
        )
    if formulas := [name for group in model.node_groups for name in group.formulas]:
        yield f"The formulas {listed(formulas)} are worked into the tables that use them."
    if model.criteria:
        yield f"The criteria {listed(model.criteria)} are weighted and added into one utility."
    if model.periods:
        yield "The periods are unrolled."
    if any(len(diagram.known_at(name)) > len(diagram.nodes[name].parents) for name in diagram.decisions):
        yield "Arcs are added so that each decision knows all that earlier ones knew."
    single_state = [name for name, node in diagram.nodes.items() if len(node.states) == 1]
    if single_state and extension == ".xdsl":
        yield f"GeNIe needs two states, so one that changes nothing is added to {listed(single_state)}."
