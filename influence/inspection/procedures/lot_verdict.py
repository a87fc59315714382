"""The verdict on one lot, from what was read from each of its units."""

from abc import ABC, abstractmethod

from influence.model.display import Displayed
from influence.model.json_types import JsonObject


class LotVerdict(Displayed, ABC):
    """What a plan makes of one lot's readings. Each kind of plan adds the figures that it goes by.

    Attributes:
        action: Accept, reject or, while readings are lacking, keep drawing.
        draw_next: The readings that a verdict still needs.
    """

    @property
    @abstractmethod
    def action(self) -> str: ...

    @property
    @abstractmethod
    def draw_next(self) -> int: ...

    @abstractmethod
    def to_dict(self) -> JsonObject:
        """Return the verdict as JSON."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(action={self.action!r})"
