"""One model and the scenario that it starts in, and the answer to each of the page's requests."""

from typing import NamedTuple

from werkzeug.datastructures import MultiDict

from influence.api.arguments.scenario import Scenario, read_scenario
from influence.api.models import ModelLike
from influence.model.errors import InfluenceError, unknown
from influence.model.formula.numerals import read_number
from influence.model.json_types import JsonObject
from influence.reporting.layouts.html import to_fragment
from influence.web.address import Entries, Question, entries_in, merged
from influence.web.scene import Scene
from influence.web.state import page_state
from influence.web.watching import WatchedModel

SECONDS = 10.0
MEMORY = "1GB"
VIEWS = ("risk", "tornado", "compare")


class Explorer(NamedTuple):
    """Of the `options`, the memory and the limits hold for every request. An address may override the `start`."""

    watched: WatchedModel
    options: Scenario
    start: Entries

    @classmethod
    def of(cls, model: ModelLike, question: Question) -> "Explorer":
        """Return the explorer that starts with this question, or refuse one that does not fit the model."""
        watched = WatchedModel(model)
        options: Scenario = {**question.scenario, "max_memory": question.scenario.get("max_memory") or MEMORY}
        return cls(watched, options, MultiDict(list(question.entries(watched.model()))))

    def state(self, address: Entries) -> JsonObject:
        """Return what the page shows."""
        return page_state(self._on_screen(address), address.get("near", ""), self._starting_values())

    def view(self, address: Entries) -> JsonObject:
        """Return the HTML of the analysis that the address names, which gets more time than an update."""
        from influence.web import analyses, comparing

        name = address.get("view", "")
        if name not in VIEWS:
            raise InfluenceError(unknown("view", name, VIEWS))
        scene = self._on_screen(address).within(read_scenario(self.options).limits)
        if name == "compare":
            pinned = self._on_screen(entries_in(address["pin"])) if address.get("pin") else None
            blocks = comparing.comparison(pinned, scene)
        else:
            blocks = analyses.risk(scene) if name == "risk" else analyses.tornado(scene)
        return {"html": to_fragment(blocks, styled=False)}

    def report(self, address: Entries) -> str:
        """Return the report of the scenario, as a page."""
        from influence.web.analyses import report_page

        return report_page(self._scene(address, self.options))

    def _starting_values(self) -> dict[str, float]:
        numbers = {key: read_number(self.start[key]) for key in self.start if key.startswith("set.")}
        return {key.removeprefix("set."): number for key, number in numbers.items() if number is not None}

    def _on_screen(self, address: Entries) -> Scene:
        """Return the scene as it is solved in the time of an update. With more, a search may find another strategy."""
        return self._scene(address, {**self.options, "time_limit": self.options.get("time_limit") or SECONDS})

    def _scene(self, address: Entries, options: Scenario) -> Scene:
        question = Question.read(merged(self.start, address), options)
        return Scene.of(self.watched.model(), question, address.get("period", 1, type=int))
