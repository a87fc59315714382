"""Reading UAI files: the tables in .uai and, for a decision problem, the kinds in .id and the order in .pvo."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import evolve

from influence.formats.common.drafts import Draft, Drafts
from influence.formats.common.importing import assemble
from influence.formats.common.states import numbered, numbers_in
from influence.formats.files import decode, read_bytes
from influence.model.budget.limits import MAX_NODES, MAX_STATES, Limits
from influence.model.diagram import Model
from influence.model.errors import InfluenceError, LimitError, located
from influence.model.nodes import CHANCE, DECISION, UTILITY
from influence.model.specification.specification import Memory
from influence.model.tolerance import IMPORTED_ROW_TOLERANCE

_COMMENT = re.compile(r"#.*")
_AGRUM_SCOPE = re.compile(r"^[0-9 ]* ([0-9]+)   # (.*?)\r?$", re.MULTILINE)


class _UaiFunction(NamedTuple):
    """A flat table over the variables in `scope`, the last of them fastest."""

    scope: tuple[str, ...]
    table: np.ndarray


class _NumberStream:
    """The numbers of a file, taken from the front."""

    def __init__(self, words: list[str]) -> None:
        self.left = numbers_in(words)

    def take(self, count: int, what: str) -> np.ndarray:
        """Take the next `count` numbers, which are part of `what`."""
        if count > len(self.left):
            raise InfluenceError(f"the file ends within {what}; check that it is whole")
        taken, self.left = self.left[:count], self.left[count:]
        return taken

    def count(self, what: str) -> int:
        """Take a count."""
        count = float(self.take(1, what)[0])
        if count < 0 or count % 1:
            raise InfluenceError(f"{what} should start with a count, not {count:g}; check the numbers before it")
        return int(count)

    def counted(self, what: str) -> np.ndarray:
        """Take a count, and then that many numbers."""
        return self.take(self.count(what), what)


def read(data: bytes, path: Path, limits: Limits) -> Model:
    """Return the model in a UAI file and, for a decision problem, the two files beside it."""
    text = decode(data)
    keyword, *words = _COMMENT.sub("", text).split() or [""]
    keyword = keyword.upper()
    if keyword not in ("ID", "LIMID", "BAYES"):
        cause = "a MARKOV network has no arcs, so it is not read" if keyword == "MARKOV" else "this is no UAI model"
        raise InfluenceError(f"{cause}; the file must start with ID, LIMID or BAYES")
    sizes, functions = _sizes_and_functions(_NumberStream(words))
    memory: Memory = "limited" if keyword == "LIMID" else "perfect"
    notes = []
    if keyword == "BAYES":
        header = Model()
        drafts = _drafts(sizes, functions, "C" * len(sizes), "P" * len(functions), limits)
        if "#" in text:
            notes = _follow_agrum(text, drafts)
    else:
        kinds_path = _companion(path, ".id")
        order_path = _companion(path, ".pvo")
        header = Model(companions=(str(kinds_path), str(order_path)))
        variable_kinds, function_kinds = _kinds(kinds_path, len(sizes), len(functions))
        drafts = _drafts(sizes, functions, variable_kinds, function_kinds, limits)
        with located(str(order_path)):
            _observe(drafts, _blocks(order_path, len(sizes)), memory)
    return assemble(header, drafts, path, memory, f"as the file starts with {keyword}", in_order=True, notes=notes)


def _sizes_and_functions(numbers: _NumberStream) -> tuple[list[float], list[_UaiFunction]]:
    """Return each variable's number of states, and the functions over them."""
    sizes = numbers.counted("the list of sizes").tolist()
    if len(sizes) > MAX_NODES or sum(set(sizes)) > 10 * MAX_STATES:
        raise LimitError(f"the variables are over the limit of {MAX_NODES:,} nodes or {MAX_STATES:,} states")
    count = numbers.count("the scopes")
    scopes = [_named(numbers.counted(f"scope {at}"), len(sizes)) for at in range(count)]
    functions = [_UaiFunction(scope, numbers.counted(f"table {at}")) for at, scope in enumerate(scopes)]
    if len(numbers.left):
        raise InfluenceError(f"{len(numbers.left):,} numbers follow the last table; check the counts")
    return sizes, functions


def _drafts(
    sizes: list[float],
    functions: list[_UaiFunction],
    variable_kinds: Sequence[str],
    function_kinds: Sequence[str],
    limits: Limits,
) -> Drafts:
    """Return a node for each variable (of kind C or D) and each utility (U), with the probabilities (P) filled in."""
    states = {size: numbered(size) for size in set(sizes)}
    drafts = Drafts(limits)
    for at, (size, kind) in enumerate(zip(sizes, variable_kinds)):
        drafts.add(Draft(f"x{at}", CHANCE if kind == "C" else DECISION, states[size]))
    for at, (scope, table) in enumerate(functions):
        if function_kinds[at] == "U":
            drafts.add(Draft(f"u{at}", UTILITY, parents=scope, numbers=table))
            continue
        child = drafts[scope[-1]] if scope else None
        if child is None or child.kind != CHANCE or child.numbers is not None:
            raise InfluenceError(f"scope {at} must end in a chance variable that has no other table; correct it")
        child.parents = scope[:-1]
        child.numbers = table
        _require_child_fastest(child, table)
    return drafts


def _require_child_fastest(child: Draft, table: np.ndarray) -> None:
    """Refuse a table that sums to 1 only with the node's own states slowest, and name the cause."""
    width = len(child.states)
    if table.size % width:
        return
    is_standard = np.allclose(table.reshape(-1, width).sum(1), 1, atol=IMPORTED_ROW_TOLERANCE)
    if not is_standard and np.allclose(table.reshape(width, -1).sum(0), 1, atol=IMPORTED_ROW_TOLERANCE):
        raise child.error(
            "its table runs through its own states slowest, as pgmpy writes it, against the standard; "
            "save the network there as BIF or XMLBIF"
        )


def _follow_agrum(text: str, drafts: Drafts) -> list[str]:
    """Reverse the parents in a file from aGrUM, which has the first fastest and not the last. Return notes on it.

    Its files are known only by the comment that names the variable after each scope. The standard has no comments.
    """
    labels = {f"x{number}": label for number, label in _AGRUM_SCOPE.findall(text)}
    is_agrum = set(labels) == set(drafts)
    if is_agrum:
        for name, label in labels.items():
            drafts[name].label = label
    if all(len(draft.parents) < 2 for draft in drafts.values()):
        return []
    if not is_agrum:
        raise InfluenceError(
            "it has comments, as a file from pyAgrum does, but not pyAgrum's own, so the order of its tables is not "
            "known; save it there as BIFXML or, if it is in the standard order, remove the comments"
        )
    for draft in drafts.values():
        draft.parents = draft.parents[::-1]
    return ["Its comments show that pyAgrum wrote it, so its tables are read in pyAgrum's order, not the standard one."]


def _named(positions: np.ndarray, count: int) -> tuple[str, ...]:
    """Return the names of the variables at these positions, among `count`."""
    if wrong := [at for at in positions.tolist() if not 0 <= at < count or at % 1]:
        raise InfluenceError(f"there is no variable {wrong[0]:g}; they are numbered from 0 to {count - 1}")
    return tuple(f"x{at:.0f}" for at in np.abs(positions).tolist())


def _companion(path: Path, suffix: str) -> Path:
    """Return the file beside `path` that has this extension, in either letter case."""
    for each in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
        if each.is_file():
            return each
    raise InfluenceError(f"a UAI decision problem is three files; put {path.stem}{suffix} beside this one")


def _kinds(path: Path, variables: int, functions: int) -> tuple[list[str], list[str]]:
    """Return the letters in an .id file: one for each variable, and one for each function."""
    with located(str(path)):
        words = decode(read_bytes(path)).upper().split()
        variable_kinds = words[1 : variables + 1]
        function_kinds = words[variables + 2 :]
        expected = [str(variables), *variable_kinds, str(functions), *function_kinds]
        has_counts = words == expected and len(function_kinds) == functions
        has_letters = set(variable_kinds) <= {"C", "D"} and set(function_kinds) <= {"P", "U"}
        if not (has_counts and has_letters):
            raise InfluenceError(
                f"it must hold {variables}, then C or D for each variable, {functions}, then P or U for each function"
            )
        return variable_kinds, function_kinds


def _blocks(path: Path, count: int) -> list[tuple[str, ...]]:
    """Return the blocks of variables in order of time, which is the reverse of the file's order of elimination."""
    items = decode(read_bytes(path)).split(";")[2:]
    blocks = [_named(numbers_in(item.split()), count) for item in reversed(items) if item.strip()]
    if sum(map(len, blocks)) != count or len({name for block in blocks for name in block}) != count:
        raise InfluenceError(f"after its two counts it must list each of the {count} variables once, in blocks")
    return blocks


def _observe(drafts: Drafts, blocks: list[tuple[str, ...]], memory: Memory) -> None:
    """Give each decision what is newly known to it, and move it to its place in time."""
    seen: tuple[str, ...] = ()
    for block in blocks:
        if len({drafts[name].kind for name in block}) > 1:
            raise InfluenceError(f"the block of {block[0]} mixes decisions and chance variables; split it")
        if drafts[block[0]].kind == CHANCE:
            seen = block if memory == "limited" else seen + block
            continue
        for name in block:
            drafts[name] = evolve(drafts.pop(name), parents=seen)
        seen = block if memory == "limited" else ()
