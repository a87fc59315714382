"""The table of model formats. A format's modules are imported only when a file needs them."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from influence.formats.files import file_size, read_bytes
from influence.model.budget import costs
from influence.model.budget.limits import MAX_FILE_BYTES, MAX_YAML_BYTES, Limits
from influence.model.budget.units import show_bytes
from influence.model.diagram import Model


class FileFormat(NamedTuple):
    """A format's extensions, and the modules below `influence.formats` that read and write it.

    The `reader` has `read(data: bytes, path: Path, limits: Limits) -> Model`. The `writer`, which may be the same
    module, has `write(model: Model) -> str`. A native format keeps a model exactly as its author wrote it.
    """

    extensions: tuple[str, ...]
    reader: str
    writer: str | None = None
    is_native: bool = False
    max_bytes: int = MAX_FILE_BYTES
    memory_per_byte: int = costs.BYTES_PER_FILE_BYTE

    def read(self, path: Path, limits: Limits) -> Model:
        size = file_size(path, self.max_bytes)
        limits.require(f"reading its {show_bytes(size)}", memory=self.memory_per_byte * size)
        return import_module(f"influence.formats.{self.reader}").read(read_bytes(path), path, limits)

    def write(self, model: Model) -> str:
        return import_module(f"influence.formats.{self.writer}").write(model)


FORMATS = (
    FileFormat(
        (".yaml", ".yml"),
        "native.reader",
        "native.yaml_writer",
        is_native=True,
        max_bytes=MAX_YAML_BYTES,
        memory_per_byte=costs.BYTES_PER_YAML_BYTE,
    ),
    FileFormat((".json",), "native.json_file", "native.json_file", is_native=True),
    FileFormat((".net",), "hugin.reader", "hugin.writer"),
    FileFormat((".oobn",), "hugin.reader"),
    FileFormat((".xdsl",), "genie.reader", "genie.writer"),
    FileFormat((".bifxml", ".xmlbif", ".xml"), "interchange.xmlbif", "interchange.xmlbif"),
    FileFormat((".pgmx",), "openmarkov.reader"),
    FileFormat((".dne", ".dnet"), "netica.reader"),
    FileFormat((".bif",), "interchange.bif"),
    FileFormat((".uai",), "interchange.uai"),
)

READABLE = {extension: each for each in FORMATS for extension in each.extensions}
WRITABLE = {extension: each for extension, each in READABLE.items() if each.writer}
