"""Models from files and back, in the format that the extension names. `registry.py` lists the formats."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from influence.formats.files import read_bytes
from influence.formats.registry import READABLE, WRITABLE
from influence.formats.shipped import find_model, shipped_models
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.errors import InfluenceError, LimitError, listed, located
from influence.model.remedies import Use

__all__ = ["find_model", "model_text", "read_model", "shipped_models"]

_BINARY_REMEDIES = {".neta": "in Netica, save it as .dne", ".hkb": "in HUGIN, save it as .net"}


def read_model(path: Path, limits: Limits) -> Model:
    """Return the checked model in a file."""
    extension = path.suffix.lower()
    with located(str(path)):
        if extension not in READABLE:
            read_bytes(path)  # a wrong path is the likelier cause, so it is reported first
            remedy = _BINARY_REMEDIES.get(extension, f"those read are {' '.join(READABLE)}")
            raise InfluenceError(f"its extension names no model format that is read; {remedy}")
        try:
            with _garbage_collection_paused():
                return READABLE[extension].read(path, limits)
        except RecursionError:
            message = "its parts are nested too deeply, or refer to each other in a ring; flatten them"
            raise LimitError(message) from None


def model_text(model: Model, suffix: str) -> str:
    """Return the model in the format that has this extension."""
    if suffix.lower() not in WRITABLE:
        raise InfluenceError(f"a model cannot be written as '{suffix}'; use one of {' '.join(WRITABLE)}")
    with located(model.source):
        _require_writable(model)
        if model.require and not WRITABLE[suffix.lower()].is_native:
            cause = f"a {suffix} file cannot hold requirements, and without them another strategy may be the best"
            raise InfluenceError(cause, remedies=["write YAML", Use("ignore_require", True)])
        return WRITABLE[suffix.lower()].write(model)


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Pause the collector, which would spend a third of the time on millions of objects that are not garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _require_writable(model: Model) -> None:
    """Refuse an imported model whose meaning any written file would change."""
    if model.memory == "perfect" and (refusal := model.why_no_recall):
        raise InfluenceError(refusal)
    if model.impossible_rows and any(map(model.diagram.lacks_numbers, model.diagram.nodes.values())):
        raise InfluenceError(
            f"rows of {listed(model.impossible_rows)} are marked impossible, which cannot be shown while other "
            "nodes lack numbers; fill those in first"
        )
