"""The `condition` and `choice` arguments, by which strategies are judged as diagnostic tests."""

from influence.api.models import ModelLike, load
from influence.model.errors import InfluenceError
from influence.model.remedies import Use
from influence.model.specification.diagnosis import Diagnosis, read_condition


def with_diagnosis(
    model: ModelLike, condition: str | None, choice: str | None, max_memory: float | str | None
) -> ModelLike:
    """Return the model with these in its `accuracy`. One that is left out stays as the model has it."""
    if condition is None and choice is None:
        return model
    loaded = load(model, max_memory=max_memory)
    sought, positive = (loaded.accuracy.condition, loaded.accuracy.choice) if loaded.accuracy else (None, None)
    if condition is not None:
        sought = read_condition(condition)
    if choice is not None:
        positive = read_condition(choice)
    if not (sought and positive):
        remedy = Use("choice", "DECISION=OPTION") if sought else Use("condition", "NODE=STATE")
        raise InfluenceError("sensitivity and specificity need both a condition and a choice", remedies=[remedy])
    return loaded.with_accuracy(Diagnosis(sought, positive))
