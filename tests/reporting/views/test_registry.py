"""A result's view is found by its type, and no other view is imported."""

import inspect
import pickle
import subprocess
import sys
from importlib import import_module

import pytest

import influence
from influence.model.display import Displayed
from influence.reporting.views.registry import view, view_modules


def views_loaded_by(code, *arguments):
    """What a new interpreter prints, and the types whose views it has then imported."""
    script = (
        f"import sys\n{code}\n"
        "from influence.reporting.views.registry import view\n"
        "print(*(kind.__name__ for kind in view.registry if kind is not object))"
    )
    output = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    text, _, names = output.stdout.rstrip().rpartition("\n")
    return text, set(names.split())


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("solve tokens", {"Solution"}),
        ("query clinic", {"Beliefs"}),
        ("plan assess 50,1", {"Assessment"}),
        ("voi oil", {"ValueOfInformation"}),
        ("check oil", {"ModelCheck", "Model"}),
    ],
)
def test_a_command_imports_only_its_own_view(line, kinds):
    code = "from influence.cli import main; main(sys.argv[1:], standalone_mode=False)"
    assert views_loaded_by(code, *line.split())[1] == kinds


def test_every_result_has_a_view_in_a_module_named_after_it():
    exported = [getattr(influence, name) for name in influence.__all__]
    exported = [each for each in exported if not inspect.isabstract(each)]  # `LotVerdict` is only a base
    kinds = [each for each in exported if getattr(each, "blocks", None) is Displayed.blocks]
    assert len(kinds) >= 20
    for kind in kinds:
        modules = [import_module(name) for name in view_modules(kind)]
        assert sys.modules[view.dispatch(kind).__module__] in modules


def test_an_unpickled_result_finds_its_view(tmp_path):
    solution = influence.solve("oil")
    (tmp_path / "solution").write_bytes(pickle.dumps(solution))
    code = "import pickle; print(pickle.load(open(sys.argv[1], 'rb')))"
    assert views_loaded_by(code, tmp_path / "solution") == (str(solution), {"Solution"})


def test_a_type_with_no_view_is_named():
    class Unknown(Displayed):
        pass

    with pytest.raises(TypeError, match="no view is registered for Unknown"):
        Unknown().blocks()
