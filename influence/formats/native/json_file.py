"""The native model format as JSON."""

import json
from pathlib import Path

from influence.formats.native.documents import parse_json, parse_yaml
from influence.formats.native.reader import from_document
from influence.formats.native.writer import to_document
from influence.model.budget import costs
from influence.model.budget.limits import MAX_YAML_BYTES, Limits
from influence.model.diagram import Model
from influence.model.errors import Faults, InfluenceError, LimitError

MAX_REREAD_BYTES = MAX_YAML_BYTES // 8  # a larger file's faults are reported without their lines


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a JSON file."""
    faults = Faults(str(path))
    document = parse_json(data, faults)
    try:
        return from_document(document, faults, limits)
    except InfluenceError as error:
        can_reread = len(data) < MAX_REREAD_BYTES and limits.allows(memory=costs.BYTES_PER_YAML_BYTE * len(data))
        if can_reread and not isinstance(error, LimitError):
            _raise_faults_with_lines(data, path, limits)
        raise


def _raise_faults_with_lines(data: bytes, path: Path, limits: Limits) -> None:
    """Read a faulty file again as YAML, if it is that too. The JSON parser is faster, but keeps no lines."""
    faults = Faults(str(path))
    try:
        document = parse_yaml(data, faults)
    except InfluenceError:
        return
    if document is not None:
        from_document(document, faults, limits)


def write(model: Model) -> str:
    """Return the model as JSON."""
    return json.dumps(to_document(model), ensure_ascii=False) + "\n"
