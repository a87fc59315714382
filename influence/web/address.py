"""The scenario in the explorer's address, whose keys are such as `given.result`."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

from attrs import evolve
from werkzeug.datastructures import MultiDict

from influence.api.arguments.scenario import ASSIGNMENTS, Scenario, read_scenario, typed_assignments
from influence.api.goals import read_goal
from influence.engine import Problem
from influence.model.diagram import Model
from influence.model.errors import InfluenceError, unknown
from influence.model.formula.numerals import read_number, show_number

AIM_KEYS = ("require", "maximize", "risk_tolerance", "ignore_require")
VIEW_KEYS = ("period", "near", "view", "pin")  # which say what to show of the scenario

Entries = MultiDict[str, str]


class Question(NamedTuple):
    """A scenario, and what its strategy is to achieve."""

    scenario: Scenario
    require: list[str]
    maximize: str | None
    risk_tolerance: float | None
    is_rough: bool = False  # as in `Limits`

    @classmethod
    def read(cls, entries: Entries, options: Scenario) -> Self:
        """Return the question in an address, with the memory and the limits of `options`. Refuse any other key."""
        single: dict[str, dict[str, str]] = {"set": {}, "fix": {}, "given": {}}
        likelihoods = {}
        for key, values in entries.lists():
            keyword, _, name = key.partition(".")
            if keyword not in ASSIGNMENTS and key not in (*AIM_KEYS, *VIEW_KEYS):
                raise InfluenceError(unknown("key in the address", keyword, [*ASSIGNMENTS, *AIM_KEYS, *VIEW_KEYS]))
            if keyword == "likelihood":
                likelihoods[name] = [reading.split(",") for reading in values]
            elif len(set(values)) > 1 and key != "require":
                raise InfluenceError(f"the address gives {key} two values; keep one")
            elif keyword in single:
                single[keyword][name] = values[0]
        entered = Scenario(set=single["set"], fix=single["fix"], given=single["given"], likelihood=likelihoods)
        scenario: Scenario = {**options, **entered, "ignore_require": _is_on(entries, "ignore_require")}
        return cls(scenario, entries.getlist("require"), entries.get("maximize"), _number(entries, "risk_tolerance"))

    def posed(self, model: Model) -> Problem:
        """Return the problem that it makes of a model."""
        scenario = read_scenario(self.scenario)
        scenario = evolve(scenario, limits=scenario.limits._replace(is_rough=self.is_rough))
        return scenario.pose(model, self.risk_tolerance, read_goal(self.require, self.maximize))

    def roughly(self) -> Self:
        """Return it as one of many, which needs fewer digits than the answer on screen."""
        return self._replace(is_rough=True)

    def setting(self, parameter: str, value: float) -> Self:
        """Return it with a parameter at this value."""
        settings = read_scenario(self.scenario).settings
        return self._replace(scenario={**self.scenario, "set": {**settings, parameter: value}})

    def fixing(self, options: Mapping[str, str]) -> Self:
        """Return it with these decisions fixed too."""
        return self._replace(scenario={**self.scenario, "fix": {**(self.scenario.get("fix") or {}), **options}})

    def given(self, node: str, state: str) -> Self:
        """Return it with this state in place of any other evidence on the node."""
        rest = self.without_evidence_on([node]).scenario
        return self._replace(scenario={**rest, "given": {**(rest.get("given") or {}), node: state}})

    def without_evidence_on(self, names: Collection[str]) -> Self:
        """Return it with no evidence on these nodes."""
        given, likelihoods = self.scenario.get("given") or {}, self.scenario.get("likelihood") or {}
        given = {name: state for name, state in given.items() if name not in names}
        likelihoods = {name: weights for name, weights in likelihoods.items() if name not in names}
        return self._replace(scenario={**self.scenario, "given": given, "likelihood": likelihoods})

    def entries(self, model: Model) -> Iterator[tuple[str, str]]:
        """Yield the keys and values of its address, or refuse it if it does not fit the model."""
        for keyword, name, value in typed_assignments(self.scenario, self.posed(model).diagram):
            yield f"{keyword}.{name}", value
        yield from (("require", text) for text in self.require)
        if self.maximize is not None:
            yield "maximize", self.maximize
        if self.risk_tolerance is not None:
            yield "risk_tolerance", show_number(self.risk_tolerance)
        if self.scenario.get("ignore_require"):
            yield "ignore_require", "yes"


def _number(entries: Entries, key: str) -> float | None:
    if key not in entries:
        return None
    number = read_number(entries[key])
    if number is None:
        raise InfluenceError(f"the {key.replace('_', ' ')} is a number such as 500, not '{entries[key]}'")
    return number


def _is_on(entries: Entries, key: str) -> bool:
    if entries.get(key, "yes") != "yes":
        raise InfluenceError(f"{key} is either 'yes' or left out of the address")
    return key in entries


def merged(start: Entries, address: Entries) -> Entries:
    """Return what the server was started with, but for the keys in the address. An empty value retracts its key."""
    kept = [(key, value) for key, value in start.items(multi=True) if key not in address]
    return MultiDict(kept + [(key, value) for key, value in address.items(multi=True) if value or key not in start])


def query_of(entries: Entries) -> str:
    """Return the end of an address that holds these entries."""
    return f"?{urlencode(list(entries.items(multi=True)))}" if entries else ""


def entries_in(query: str) -> Entries:
    """Return the entries at the end of an address."""
    return MultiDict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
