"""The rules of docs/architecture.md, each checked on the source and shown to catch a breach."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import influence

PACKAGE = Path(influence.__file__).parent
ORDER = ["model", "formats engine", "results", "inspection", "analysis", "reporting", "api", "cli web"]
RANK = {package: rank for rank, level in enumerate(ORDER) for package in level.split()}
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in sorted(PACKAGE.glob("*/**/*.py"))
}
DISPLAY = "model/display.py"  # through which a result shows itself, by importing its view when asked
MOST_FILES_IN_A_FOLDER = 13


def dotted(path):
    return "influence." + path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


MODULES = {dotted(path): path for path in SOURCES}


def imports(source, path):
    """The files of the package that a module imports in any way. The package's own names are those of `api`."""
    home = ".".join(["influence", *path.split("/")[:-1]])
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), home)
            names += [f"{base}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            names.append(ast.unparse(node.args[0]).lstrip("f").strip("'"))
    found = set()
    for name in names:
        if name.split(".")[0] == "influence":
            while name not in MODULES and "." in name:
                name = name.rpartition(".")[0]
            found.add(MODULES.get(name, "api/__init__.py"))
    return found - {path}


def package_of(path):
    return path.split("/")[0]


def imports_rightwards(source, path):
    own = package_of(path)
    others = {package_of(each) for each in imports(source, path)} - {own}
    return path != DISPLAY and any(RANK[other] > RANK[own] or {own, other} == {"formats", "engine"} for other in others)


def goes_behind_the_engine(source, path):
    inner = {each for each in imports(source, path) if package_of(each) == "engine"} - {"engine/__init__.py"}
    return package_of(path) != "engine" and bool(inner)


def puts_json_in_the_engine(source, path):
    return package_of(path) == "engine" and bool(re.search(r"to_dict|Json", source))


def asks_the_kind_of_model(source, path):
    if package_of(path) in ("inspection", "model", "formats") or path == "api/problem_kinds.py":
        return False
    return bool(re.search(r"model\.inspection\b|isinstance\(.*Problem\)|type\(problem\)", source))


def catches_a_refusal(source, path):
    return path != "model/budget/limits.py" and bool(re.search(r"(except |suppress\().*LimitError", source))


def reads_another_clock(source, path):
    is_allowed = path == "model/budget/clock.py" or package_of(path) == "cli"  # whose progress bar decides nothing
    return not is_allowed and bool(re.search(r"^\s*(import time\b|from time )", source, re.MULTILINE))


def states_a_cost(source, path):
    return path != "model/budget/costs.py" and bool(re.search(r"^\w*(SECONDS|BYTES)_PER_\w+ =", source, re.MULTILINE))


def states_a_tolerance(source, path):
    return path != "model/tolerance.py" and bool(re.search(r"^\w*ROUNDING\w* =", source, re.MULTILINE))


def uses_any(source, path):
    uses = sum(isinstance(node, ast.Name) and node.id == "Any" for node in ast.walk(ast.parse(source)))
    return uses > (path == "api/models.py")  # where `to_dict` gives users a document to edit at any depth


def names_an_option_in_an_error(source, path):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and re.search(r"(Error|Fault|faults\.add|\.require)$", ast.unparse(node.func)):
            texts = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
            if package_of(path) != "cli" and any(re.search(r"--[a-z]|'influence ", str(text)) for text in texts):
                return True
    return False


def multiplies_by_a_condition(source, path):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            is_text = isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
            is_sequence = is_text or isinstance(node.left, ast.List | ast.Tuple | ast.JoinedStr)
            is_condition = isinstance(node.right, ast.Compare | ast.BoolOp) or re.match(
                r"not |bool\(|any\(|all\(|(\w+\.)*(is|has)_", ast.unparse(node.right)
            )
            if is_sequence and is_condition:
                return True
    return False


BREACHES = [
    (imports_rightwards, "engine/solver.py", "def f():\n    from influence.api.models import load"),
    (imports_rightwards, "engine/solver.py", "if TYPE_CHECKING:\n    from influence import analysis"),
    (imports_rightwards, "engine/solver.py", "from ..reporting import blocks"),
    (imports_rightwards, "engine/solver.py", "import influence"),
    (imports_rightwards, "engine/solver.py", "import influence.formats.native"),
    (imports_rightwards, "engine/solver.py", "import_module(f'influence.cli.{name}')"),
    (goes_behind_the_engine, "analysis/frontier.py", "from influence.engine.solver import optimise"),
    (puts_json_in_the_engine, "engine/outcome.py", "def to_dict(self): ..."),
    (asks_the_kind_of_model, "analysis/frontier.py", "if problem.diagram.model.inspection: ..."),
    (catches_a_refusal, "analysis/frontier.py", "with suppress(LimitError): ..."),
    (reads_another_clock, "analysis/frontier.py", "import time"),
    (states_a_cost, "analysis/frontier.py", "SECONDS_PER_POINT = 1e-3"),
    (states_a_tolerance, "analysis/frontier.py", "ROUNDING = 1e-9"),
    (uses_any, "analysis/frontier.py", "def f(value: Any): ..."),
    (names_an_option_in_an_error, "analysis/frontier.py", "raise InfluenceError(f'{name} is open; use --fix')"),
    (multiplies_by_a_condition, "analysis/frontier.py", "notes = [note] * (count > 1)"),
]


@pytest.mark.parametrize("rule", dict.fromkeys(rule for rule, _, _ in BREACHES))
def test_no_module(rule):
    assert not [path for path, source in SOURCES.items() if rule(source, path)]


@pytest.mark.parametrize(("rule", "path", "source"), BREACHES)
def test_a_breach_is_seen(rule, path, source):
    assert rule(source, path)


def import_circle(sources):
    # A registry imports by a computed name, which says nothing about a circle.
    static = {path: source.replace("import_module(f", "computed(f") for path, source in sources.items()}
    arcs = {path: imports(source, path) for path, source in static.items() if path != DISPLAY}
    try:
        TopologicalSorter(arcs).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_no_imports_go_round_in_a_circle():
    assert import_circle(SOURCES) is None
    circular = {"engine/ties.py": "if TYPE_CHECKING:\n    from influence.engine.solver import optimise"}
    assert "engine/ties.py" in import_circle(SOURCES | circular)


def test_no_class_name_is_used_twice():
    trees = map(ast.parse, SOURCES.values())
    names = Counter(node.name.lstrip("_") for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_folder_has_much_over_a_dozen_files():
    folders = Counter(path.rpartition("/")[0] for path in SOURCES if not path.endswith("__init__.py"))
    assert {folder: count for folder, count in folders.items() if count > MOST_FILES_IN_A_FOLDER} == {}


def test_no_subpackage_shadows_a_public_name():
    assert not set(RANK) & set(influence.__all__)


def test_every_public_name_exists():
    assert all(callable(getattr(influence, name)) for name in influence.__all__)


def loaded_by(*lines):
    """The modules that a new interpreter has loaded after these command lines."""
    script = (
        "import sys; from influence.cli import main\n"
        f"for line in {lines!r}: main(line.split(), standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    return set(output.splitlines()[-1].split())


def test_help_does_not_import_numpy():
    from influence.cli import COMMANDS

    loaded = loaded_by("--help", *(f"{name} --help" for name in COMMANDS))
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "matplotlib", "yaml", "flask", "rich"}


def test_solving_imports_only_what_it_needs():
    loaded = loaded_by("solve tokens")
    assert "numpy" in loaded
    assert not loaded & {"scipy", "matplotlib", "jinja2", "openpyxl", "lark", "flask", "graphviz", "joblib"}


def test_solving_a_continuous_model_does_not_wait_for_scipy_stats():
    loaded = loaded_by("solve venture")
    assert "scipy.special" in loaded
    assert "scipy.stats" not in loaded


def test_plans_on_counts_do_not_wait_for_scipy():
    lines = ["assess z1.4:II,1.0 --lot-size 3000", "assess 5,2 --limits 10,100 --sd 0.8", "design --aql 1% --rql 6%"]
    assert "scipy" not in loaded_by(*(f"plan {line}" for line in lines))
