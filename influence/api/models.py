"""Loading and saving models."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from influence.api.arguments.keywords import checks_keywords
from influence.api.arguments.limits import read_limits
from influence.api.arguments.values import read_path
from influence.formats import find_model, model_text, read_model, shipped_models
from influence.formats.files import write_file
from influence.model.diagram import Model
from influence.model.errors import Fault, Faults, InfluenceError

if TYPE_CHECKING:
    from influence.results.catalogue import Catalogue

PathName = str | PathLike[str]
ModelLike = Model | PathName


@checks_keywords
def load(model: ModelLike, *, max_memory: float | str | None = None) -> Model:
    """Read and check a model in any format.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        max_memory: The most memory to use in reading it, such as "2GB"; half of the machine's by default.

    Returns:
        The model, which never changes.

    Example:
        >>> influence.load("tokens").title
        'Tokens in a box'
    """
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | PathLike):
        raise InfluenceError("a model, a path or a shipped model's name is needed; from_dict takes a dictionary")
    limits = read_limits(max_memory)
    loaded = read_model(find_model(model), limits)
    if loaded.impossible_rows:
        from influence.engine import require_unreachable

        require_unreachable(loaded.diagram, limits)
    return loaded


@checks_keywords
def from_dict(document: Mapping[str, object]) -> Model:
    """Make and check a model from a dictionary.

    Args:
        document: The keys of a model file. A table may be an array, or a pandas Series or DataFrame.

    Returns:
        The model.

    Example:
        >>> coin = influence.from_dict({"chance": {"side": {"states": ["heads", "tails"], "table": [0.5, 0.5]}}})
        >>> influence.query(coin).posteriors["side"]["heads"]
        0.5
    """
    from influence.formats.native.reader import from_document

    return from_document(document, Faults(), read_limits())


@checks_keywords
def to_dict(model: ModelLike) -> dict[str, Any]:  # as from `json.load`, so that callers can edit any depth
    """Give a model as a dictionary, to edit and pass to `from_dict`.

    Args:
        model: A `Model`, a path, or the name of a shipped model.

    Returns:
        A new dictionary with the keys of a model file.

    Example:
        >>> list(influence.to_dict("oil")["decisions"])
        ['test', 'drill']
    """
    from influence.formats.native.writer import to_document

    return to_document(load(model))


@checks_keywords
def save(model: ModelLike, output: PathName) -> None:
    """Write a model to a file.

    Args:
        model: A `Model`, a path, or the name of a shipped model.
        output: The file to write. Its extension names the format: .yaml, .json, .net, .xdsl or .bifxml.

    Returns:
        Nothing.

    Example:
        >>> influence.save("tokens", "tokens.json")
        >>> influence.load("tokens.json").title
        'Tokens in a box'
    """
    path = read_path(output, "output")
    write_file(path, model_text(load(model), path.suffix))


@checks_keywords
def init(output: PathName = "model.yaml", *, inspection: bool = False) -> Path:
    """Write a commented model to start from.

    Args:
        output: A .yaml file that does not exist yet.
        inspection: Write the inspection of a lot, in place of a diagram.

    Returns:
        The path of the file.

    Example:
        >>> influence.init("my-lot.yaml", inspection=True).name
        'my-lot.yaml'
    """
    path = read_path(output, "output")
    if path.exists():
        raise InfluenceError(Fault("this file exists already; choose another name", str(path)))
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InfluenceError(Fault("the model to start from is YAML; end the name in .yaml", str(path)))
    starter = Path(__file__).parent / "starters" / ("inspection.yaml" if inspection else "diagram.yaml")
    write_file(path, starter.read_bytes())
    return path


@checks_keywords
def models() -> "Catalogue":
    """List the shipped models, whose names work wherever a model is wanted.

    Returns:
        The `models` by name.

    Example:
        >>> influence.models().models["tokens"].title
        'Tokens in a box'
    """
    from influence.results.catalogue import Catalogue

    return Catalogue(shipped_models())
