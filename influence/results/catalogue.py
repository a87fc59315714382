"""Models by name."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from attrs import field, frozen

from influence.formats import read_model
from influence.formats.native.documents import parse_yaml
from influence.formats.native.fields import Fields, text_of
from influence.model.budget.limits import Limits
from influence.model.diagram import Model
from influence.model.display import Displayed
from influence.model.errors import Faults
from influence.model.json_types import JsonObject
from influence.model.specification.immutable import FrozenDict, frozen_dict


@frozen
class Catalogue(Displayed):
    """The shipped models by name."""

    paths: Mapping[str, Path] = field(converter=frozen_dict)

    @cached_property
    def models(self) -> Mapping[str, Model]:
        """Each model, read and checked."""
        return FrozenDict({name: read_model(path, Limits.of()) for name, path in self.paths.items()})

    def entries(self) -> list[dict[str, str]]:
        """Return each model's name, title, description and path, without the time that checking it takes."""
        return [{"name": name, **_heading(path), "path": str(path)} for name, path in self.paths.items()]

    def to_dict(self) -> JsonObject:
        """Return the JSON of `influence models`."""
        return {"models": self.entries()}


def _heading(path: Path) -> dict[str, str]:
    faults = Faults(str(path))
    top = Fields(parse_yaml(path.read_bytes(), faults), faults)
    return {key: top.get(key, text_of, "") for key in ("title", "description")}
