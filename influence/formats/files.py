"""Reading and writing files, with errors that a user can act on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from influence.model.budget.limits import MAX_FILE_BYTES
from influence.model.budget.units import show_bytes
from influence.model.errors import Fault, InfluenceError, LimitError


def file_size(path: Path, limit: int = MAX_FILE_BYTES) -> int:
    """Return the bytes in a file, or refuse a file of more than `limit`."""
    with _reading(path):
        size = path.stat().st_size
    if size > limit:
        remedy = "; large tables load from JSON" if limit < MAX_FILE_BYTES else ""
        raise LimitError(Fault(f"its {show_bytes(size)} are over the limit of {show_bytes(limit)}{remedy}", str(path)))
    return size


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's content, or refuse a file of more than `limit` bytes."""
    file_size(path, limit)
    with _reading(path):
        return path.read_bytes()


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InfluenceError(Fault(f"cannot read it ({error.strerror}); check the path", str(path))) from None


def decode(data: bytes) -> str:
    """Return UTF-8 bytes as text, without a byte order mark."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InfluenceError(Fault("the file is not UTF-8 text; save it as UTF-8", line=line)) from None


@contextmanager
def writing(path: str | PathLike[str], inputs: Iterable[str | PathLike[str] | None] = ()) -> Iterator[BinaryIO]:
    """Open a file that appears at `path` whole or not at all, and never in place of one of `inputs`."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{os.urandom(6).hex()}.part"
    try:
        if target.exists() and any(each and Path(each).exists() and target.samefile(each) for each in inputs):
            raise InfluenceError(Fault("this file is an input and would be lost; choose another name", str(path)))
        if target.exists() and not target.is_file():
            raise InfluenceError(Fault("this is not a plain file; choose another name", str(path)))
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            if draft.exists():
                draft.unlink()
    except OSError as error:
        raise InfluenceError(Fault(f"cannot write it ({error.strerror}); choose another place", str(path))) from None


def write_file(
    path: str | PathLike[str], content: str | bytes, inputs: Iterable[str | PathLike[str] | None] = ()
) -> None:
    """Write `content` whole or not at all, and never in place of one of `inputs`."""
    with writing(path, inputs) as file:
        file.write(content.encode() if isinstance(content, str) else content)
