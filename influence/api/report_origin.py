"""Working out the command and the file hashes by which a report can be made again."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from influence.api.arguments.policies import PolicyLike, policy_files
from influence.api.arguments.scenario import typed_assignments
from influence.api.arguments.values import as_list
from influence.api.models import ModelLike, load
from influence.formats import find_model, model_text, shipped_models
from influence.formats.files import read_bytes
from influence.model.diagram import Diagram, Model
from influence.model.errors import InfluenceError
from influence.reporting.origin import Origin

UNSAVED_NAME = "model.json"


def origin_of(
    given: ModelLike,
    diagram: Diagram,
    scenario: Mapping[str, object],
    policy: PolicyLike | Sequence[PolicyLike] | None,
    extra_options: Sequence[str],
) -> Origin:
    """Return a report's origin. Files are named without their folders, which would tell of the author's machine."""
    model, policies = diagram.model, policy_files(policy)
    caveats = []
    if len(policies) < len(as_list(policy)):
        caveats.append("Policies that came from Python are not in the command.")
    if isinstance(given, Model) and not _is_saved(model):
        name = UNSAVED_NAME
        hashes = [(name, sha256(model_text(model, ".json").encode()).hexdigest())]
        caveats.append(f"The model came from Python; influence.save writes it as {name}.")
    else:
        paths = [Path(file) for file in model.files]
        is_shipped = shipped_models().get(paths[0].stem) == paths[0]
        name = paths[0].stem if is_shipped else paths[0].name
        hashes = [_name_and_hash(path) for path in paths]
    hashes += map(_name_and_hash, policies)
    extras = [word for path in policies for word in ("--policy", path.name)]
    extras += extra_options
    files = (*model.files, *map(str, policies))
    return Origin(name, tuple(_options(scenario, diagram)), tuple(extras), tuple(hashes), files, tuple(caveats))


def _name_and_hash(path: Path) -> tuple[str, str]:
    return path.name, sha256(read_bytes(path)).hexdigest()


def _is_saved(model: Model) -> bool:
    """Return whether the model's file still holds just this model."""
    try:
        return model.source is not None and load(find_model(model.source)) == model
    except InfluenceError:
        return False


def _options(scenario: Mapping[str, object], diagram: Diagram) -> Iterator[str]:
    """Yield the scenario as the words of a command."""
    for keyword, name, value in typed_assignments(scenario, diagram):
        yield f"--{keyword}"
        yield f"{name}={value}"
    if scenario.get("ignore_require"):
        yield "--ignore-require"
    for keyword in ("memory", "max_memory", "time_limit", "tolerance"):
        if scenario.get(keyword) is not None:
            yield f"--{keyword.replace('_', '-')}"
            yield str(scenario[keyword]).removesuffix(".0")
