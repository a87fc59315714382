"""A refusal names only the remedies that its command or function has."""

import inspect
import re
from functools import wraps

import click
import pytest

import influence
from influence import InfluenceError
from influence.api.arguments.keywords import checks_keywords, keywords_of
from influence.model.remedies import Use
from tests.commands import run
from tests.test_docs import commands
from tests.test_references import options_of

FUNCTIONS = [name for name in influence.__all__ if inspect.isfunction(getattr(influence, name))]
KEYWORDS = sorted({keyword for name in FUNCTIONS for keyword in keywords_of(getattr(influence, name))})


def refusing(function):
    """A stand-in for `function` that fails with every keyword of the package as a remedy."""

    @wraps(function)
    def refuse(*arguments, **keywords):
        raise InfluenceError("refused", remedies=[Use(keyword) for keyword in KEYWORDS])

    return refuse


def line_for(command):
    required = [each for each in options_of(command) if each.required]
    words = ["x" if isinstance(each, click.Argument) else f"{each.opts[-1]} x" for each in required]
    return " ".join([command, *words])


@pytest.mark.parametrize("command", list(commands()))
def test_a_command_suggests_the_options_in_its_help(command, monkeypatch):
    name = command.replace(" ", "_")
    monkeypatch.setattr(influence, name, refusing(getattr(influence, name)))
    offered = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(f"{command} --help").stdout, re.M))
    result = run(line_for(command))
    assert result.exit_code == 1
    assert set(re.findall(r"--[\w-]+", result.stderr)) == offered - {"--help", "--json", "--open"}


def test_faults_in_json_have_the_same_remedies(monkeypatch):
    monkeypatch.setattr(influence, "check", refusing(influence.check))
    result = run("check x --json")
    assert f'"message": "{result.stderr.removeprefix("Error: ").strip()}"' in result.stdout
    assert "--fix" in result.stdout and "--plot" not in result.stdout


@pytest.mark.parametrize(("line", "has_limit"), [("solve oil", True), ("init", False)])
def test_running_out_of_memory_suggests_a_limit_only_where_there_is_one(line, has_limit, monkeypatch):
    def exhausted():
        raise MemoryError

    monkeypatch.setattr(influence, line.split()[0], wraps(exhausted)(lambda **options: exhausted()))
    message = run(line).stderr
    assert "ran out of memory" in message and ("--max-memory" in message) == has_limit


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_suggests_its_own_keywords_though_another_failed_inside_it(name):
    function = getattr(influence, name)
    inner = checks_keywords(refusing(influence.plan_design))
    outer = checks_keywords(wraps(function)(lambda: inner()))
    with pytest.raises(InfluenceError) as caught:
        outer()
    assert set(re.findall(r"use (\w+)", str(caught.value))) == set(keywords_of(function))


NETWORK = {"chance": {"ill": {"states": ["no", "yes"], "table": [0.99, 0.01]}}}


@pytest.mark.parametrize(
    ("ask", "remedy"),
    [
        (lambda: influence.solve("oil", fix={"oil": "wet"}), "use given={'oil': 'wet'}"),
        (lambda: influence.solve("oil", given={"test": "yes"}), "use fix={'test': OPTION}"),
        (lambda: influence.solve("oil", given={"result": "open"}), "ask influence.query"),
        (lambda: influence.solve("oil", set={"test_cost": [1, 2]}), "ask influence.sweep"),
        (lambda: influence.solve("pump", max_memory=100), "raise max_memory"),
        (lambda: influence.solve(influence.from_dict(NETWORK), risk_tolerance=5), "leave out risk_tolerance"),
        (lambda: influence.table("oil", "oil", memory="limited"), "leave out memory"),
        (lambda: influence.evaluate("oil", {"test": {"value": "no"}}, fix={"test": "yes"}), "leave out fix"),
        (lambda: influence.plan_assess("5,1", chart="oc"), "use plot=FILE"),
    ],
)
def test_python_errors_speak_python(ask, remedy):
    with pytest.raises(InfluenceError) as caught:
        ask()
    assert remedy in str(caught.value) and not re.search(r"--\w", str(caught.value))
